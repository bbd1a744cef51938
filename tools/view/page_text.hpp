#pragma once

#include <string_view>

namespace centerburst::view {

/// web/page.html with its style and scripts. The build makes it.
extern const std::string_view page_text;

}  // namespace centerburst::view
