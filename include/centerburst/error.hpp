#pragma once

#include <stdexcept>
#include <string>

#include "centerburst/export.h"

namespace centerburst {

/// What was at fault. The values are the exit codes of `restore`.
enum class ErrorKind {
  other = 1,
  config = 2,
  input = 3,
  output = 4,
  device = 5,
  validation = 6,
  /// With `run.on_warning: fail`.
  check = 7,
  cancelled = 130,
};

/// The one exception that Centerburst throws. Its text names the file or key and the remedy.
class CENTERBURST_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace centerburst
