#pragma once

// For formats without escapes: what would be more than text in them is written as in a URL.

#include <limits>
#include <string>
#include <string_view>

#include "core/index.hpp"

namespace centerburst {

/// Encodes `%`, the `reserved` letters and all but printable ASCII, in lines of up to `width`
/// letters. So too a space at either end of a line, which readers strip, and a `;` at its start,
/// which makes it a comment in ENVI.
std::string percent_encoded(std::string_view text, std::string_view reserved,
                            Index width = std::numeric_limits<Index>::max());

/// Undoes that.
std::string percent_decoded(std::string_view lines);

}  // namespace centerburst
