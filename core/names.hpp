#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace centerburst {

/// A key or named value as it is compared: in lower case, with `_` for `-`.
std::string canonical_name(std::string_view name);

/// A sentence that offers the nearest of the `known` names and lists them all.
std::string suggest_name(std::string_view unknown, const std::vector<std::string_view>& known);

}  // namespace centerburst
