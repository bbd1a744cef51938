#pragma once

// In the fused kernel a team of Length / 32 threads holds a pixel, 32 values each. Small teams
// share a warp and stay converged; a team of several warps is a block. The prologue and the
// epilogue, whose ops take different turns for different pixels, see the same threads as a Group.

#include "kernels/cuda/fused/arguments.hpp"
#include "kernels/cuda/group.cuh"

namespace centerburst::cuda::fused {

template <int Length>
struct Team {
  static constexpr int threads = Length / values_per_thread;
  static constexpr int warps = threads / warp_size;
  static constexpr int block_threads = warps > 1 ? threads : shared_block_threads;

  /// Among the teams of the block.
  __device__ static int number() { return warps > 1 ? 0 : threadIdx.y; }
  /// Among the launch's pixels. It may lie past their end.
  __device__ static Index pixel() { return warps > 1 ? Index{blockIdx.x} : group_pixel(); }

  __device__ static float* memory(const Arguments& arguments, int team = number()) {
    extern __shared__ float4 block_memory[];
    return reinterpret_cast<float*>(block_memory + team * (arguments.team_floats / 4));
  }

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
    return reduce_warps(reduce_lanes<lesser(threads, warp_size)>(value, combine), combine);
  }

  /// The same for values on which each warp already agrees.
  template <class T, class Combine>
  __device__ static T reduce_warps(T value, const Combine& combine) {
    if constexpr (warps > 1) {
      // Each call has its own lambda and so its own array, and no second barrier is needed.
      __shared__ Registers<T, warps> of_warp;
      if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = value;
      __syncthreads();
      if constexpr (warps >= 8) {
        value = reduce_lanes<warps>(of_warp[threadIdx.x % warps], combine);
      } else {
        value = of_warp[0];
        unrolled<warps, 1>([&](int warp) { value = combine(value, of_warp[warp]); });
      }
    }
    return value;
  }

 private:
  template <int Count, class T, class Combine>
  __device__ static T reduce_lanes(T value, const Combine& combine) {
#pragma unroll
    for (int distance = Count / 2; distance > 0; distance /= 2)
      value = combine(value, exchange(value, distance));
    return value;
  }
};

/// The teams of a warp, or one team if it has a warp or more.
template <class Team>
struct WarpTeams {
  static constexpr int count = greater(warp_size / Team::threads, 1);
  static constexpr int threads = count * Team::threads;

  int first_team = Team::number() - Team::number() % count;
  Index first_pixel = Team::pixel() - Team::number() % count;
  int thread = Team::number() % count * Team::threads + threadIdx.x;
};

}  // namespace centerburst::cuda::fused
