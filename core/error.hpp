#pragma once

#include <fmt/core.h>

#include <utility>

#include "centerburst/error.hpp"

namespace centerburst {

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

/// The GPU has too little memory free, which less work at once may mend.
class DeviceMemoryError : public Error {
 public:
  explicit DeviceMemoryError(const std::string& message) : Error(ErrorKind::device, message) {}
};

/// With the kind and the words that the user is to see.
Error as_error(const std::exception& thrown);

}  // namespace centerburst
