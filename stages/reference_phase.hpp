#pragma once

#include <Eigen/Core>

#include "core/index.hpp"

namespace centerburst {

/// The coarse phase in float64: keeps every `stride`-th bin of the phase segment's transform, from
/// the first to the last, and interpolates their unwrapped angle linearly. Between two such nodes a
/// bin has the size of the weaker one, times the radians by which they miss being opposite if that
/// is under 1. So it is weak wherever rounding could turn it.
Eigen::ArrayXcd interpolate_phase(Eigen::ArrayXcd bins, Index stride);

}  // namespace centerburst
