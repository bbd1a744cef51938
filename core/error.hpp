#pragma once

#include <fmt/core.h>

#include <utility>

#include "centerburst/error.hpp"

namespace centerburst {

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

/// The GPU cannot do the work.
class DeviceError : public Error {
 public:
  /// `cause` is a sentence without its full stop.
  DeviceError(const std::string& cause, std::string_view remedy)
      : Error(ErrorKind::device, fmt::format("{}. {}", cause, remedy)), cause_size_(cause.size()) {}

  [[nodiscard]] std::string cause() const { return {what(), cause_size_}; }

 private:
  std::size_t cause_size_;
};

/// The GPU has too little memory free, which less work at once may mend.
class DeviceMemoryError : public DeviceError {
 public:
  explicit DeviceMemoryError(const std::string& cause)
      : DeviceError(cause, "Free some of its memory, or use --backend cpu.") {}
};

/// With the kind and the words that the user is to see.
Error as_error(const std::exception& thrown);

}  // namespace centerburst
