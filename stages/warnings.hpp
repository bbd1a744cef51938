#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <vector>

namespace centerburst {

/// What Stage::warning gives for any number of them.
inline std::optional<std::string> as_one_warning(const std::vector<std::string>& warnings) {
  if (warnings.empty()) return std::nullopt;
  return fmt::to_string(fmt::join(warnings, " Also, "));
}

}  // namespace centerburst
