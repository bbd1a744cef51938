#pragma once

// In the fused kernel a team of Length / 32 threads holds a pixel, 32 values each. Small teams
// share a warp and stay converged; a team of several warps is a block.

#include "kernels/cuda/fused/layout.hpp"
#include "kernels/cuda/pixel_group.cuh"

namespace centerburst::cuda::fused {

template <int Length>
struct Team {
  static constexpr int threads = Length / values_per_thread;
  static constexpr int warps = threads / warp_size;
  static constexpr int per_block = warps > 1 ? 1 : 128 / threads;

  __device__ static void sync() {
    if constexpr (warps > 1) {
      __syncthreads();
    } else {
      __syncwarp();
    }
  }

  /// Gives every thread the combination of all threads' values.
  template <class T, class Combine>
  __device__ static T reduce(T value, const Combine& combine) {
#pragma unroll
    for (int distance = lesser(threads, warp_size) / 2; distance > 0; distance /= 2) {
      value = combine(value, exchange(value, distance));
    }
    return reduce_warps(value, combine);
  }

  /// The same for values on which each warp already agrees.
  template <class T, class Combine>
  __device__ static T reduce_warps(T value, const Combine& combine) {
    if constexpr (warps > 1) {
      // Each call has its own lambda and so its own array, and no second barrier is needed.
      __shared__ Registers<T, warps> of_warp;
      if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = value;
      __syncthreads();
      value = of_warp[0];
      unrolled<warps, 1>([&](int warp) { value = combine(value, of_warp[warp]); });
    }
    return value;
  }
};

}  // namespace centerburst::cuda::fused
