#pragma once

// What other stages need to know of the stage `zpd`.

#include <optional>

#include "stages/stage_context.hpp"

namespace centerburst {

/// Where the config says that the ZPD lies, among the even steps.
std::optional<IndexRange> configured_zpd_range(const StageContext& context);

/// Whether the ZPD is an index or comes from a source, in place of each pixel's own search.
bool is_zpd_given(const StageContext& context);

}  // namespace centerburst
