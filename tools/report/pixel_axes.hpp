#pragma once

#include "core/json.hpp"
#include "datasets/opened_input.hpp"

namespace centerburst::report {

/// The output's pixel axes, with the coordinates of every `step`-th pixel.
Json describe_pixel_axes(const OpenedInput& input, const Shape& step);

}  // namespace centerburst::report
