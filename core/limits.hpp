#pragma once

#include "core/index.hpp"

namespace centerburst::limits {

inline constexpr Index config_bytes = mebibyte;
inline constexpr Index stages = 64;
inline constexpr Index rank = 8;
inline constexpr Index samples = Index{1} << 26;
inline constexpr Index transform_length = Index{1} << 27;
/// In one array of a transform over several axes.
inline constexpr Index array_points = Index{1} << 30;
/// Kernels count a tile's pixels in 32 bits.
inline constexpr Index tile_inputs = Index{1} << 30;
inline constexpr Index passes = 1'000'000;
inline constexpr Index threads = 1024;
/// Fits of a higher order on evenly spaced points lose digits even in float64.
inline constexpr Index fit_order = 15;
/// The fit of sinc functions takes time as the cube of this, and memory as its square.
inline constexpr Index least_squares_samples = 4096;

}  // namespace centerburst::limits
