#pragma once

#include "kernels/cuda/fused/team.cuh"

namespace centerburst::cuda::fused {

/// Finds a pixel's row of the background, and lets it arrive while the pixel is transformed. That
/// takes divisions, so one warp does it for the team, which may read `row` after its next sync.
template <class Team>
__device__ inline void fetch_background(const AfterFft& after, Index pixel, const float*& row) {
  constexpr int line_floats = 32;
  constexpr int threads = lesser(Team::threads, warp_size);
  if (threadIdx.x >= threads) return;
  const float* found = after.ratio.background.row<float>(pixel);
  if (threadIdx.x == 0) row = found;
  for (int k = threadIdx.x * line_floats; k < after.bins; k += threads * line_floats)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(found + k));
}

}  // namespace centerburst::cuda::fused
