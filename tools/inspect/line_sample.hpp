#pragma once

#include <span>

#include "core/function_ref.hpp"
#include "datasets/cube.hpp"

namespace centerburst::inspection {

/// Visits lines along `axis` from all over the cube: all of a small one, and of a large one as many
/// as can be read in about a second. A complex sample is two numbers. Visits none if even one line
/// would take too long, as across the frames of a huge compressed cube.
void sample_lines(const CubeReader& cube, Index axis,
                  FunctionRef<void(std::span<const double>)> visit);

}  // namespace centerburst::inspection
