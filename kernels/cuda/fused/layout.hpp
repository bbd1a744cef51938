#pragma once

// What the fused kernel and the host code that prepares its tables agree on.

namespace centerburst::cuda::fused {

inline constexpr int min_length = 128;
inline constexpr int max_length = 8192;

inline constexpr int values_per_thread = 32;
inline constexpr int last_radix_limit = 16;

/// The samples that a thread holds: half as many if the transform's upper half is zero fill.
constexpr int samples_per_thread(int samples, int length) {
  return 2 * samples <= length ? values_per_thread / 2 : values_per_thread;
}

}  // namespace centerburst::cuda::fused
