#pragma once

#include <span>
#include <vector>

#include "core/index.hpp"

namespace centerburst::hdf5 {

/// Noisy floats shrink no further at higher levels.
inline constexpr int deflate_level = 1;

/// What the library's two filters of those names make of a chunk.
std::vector<std::byte> shuffle_and_deflate(std::span<const std::byte> chunk, Index element_bytes);

}  // namespace centerburst::hdf5
