#pragma once

#include <string>
#include <string_view>

namespace centerburst {

/// What is not UTF-8 is taken for Latin-1.
std::string as_utf8(std::string_view text);

}  // namespace centerburst
