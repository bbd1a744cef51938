#pragma once

// In the fused kernel a team of Length / 32 threads holds a pixel, 32 values each. Small teams
// share a warp and stay converged; a team of several warps is a block. The prologue and the
// epilogue, whose ops take different turns for different pixels, see the same threads as a Group.

#include "kernels/cuda/fused/arguments.hpp"
#include "kernels/cuda/group.cuh"

namespace centerburst::cuda::fused {

/// Combines values among each `Count` neighbouring lanes. If `Repeats`, all such sets of the warp
/// hold the same values.
template <int Count, bool Repeats>
struct LaneSets {
#if __CUDA_ARCH__ >= 800
  /// From Ampere on, one instruction combines a whole warp's integers.
  static constexpr bool as_warp = Count == warp_size || (Repeats && Count > 2);
#else
  static constexpr bool as_warp = false;
#endif

  template <class T, class Combine>
  __device__ static T combined(T value, const Combine& combine) {
#pragma unroll
    for (int distance = Count / 2; distance > 0; distance /= 2)
      value = combine(value, exchange(value, distance));
    return value;
  }

  template <class T>
  __device__ static T sum(T value) {
    if constexpr (as_warp && std::is_integral_v<T>) {
      return __reduce_add_sync(whole_warp, threadIdx.x % warp_size < Count ? value : T{});
    } else {
      return combined(value, Plus{});
    }
  }

  template <class T>
  __device__ static T least(T value) {
    if constexpr (as_warp) {
      return __reduce_min_sync(whole_warp, value);
    } else {
      return combined(value, [](T a, T b) { return min(a, b); });
    }
  }

  template <class T>
  __device__ static T most(T value) {
    if constexpr (as_warp) {
      return __reduce_max_sync(whole_warp, value);
    } else {
      return combined(value, [](T a, T b) { return max(a, b); });
    }
  }
};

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

  /// Gives every thread the combination of all threads' values, which combine(lanes, value) makes
  /// with the functions of some LaneSets.
  template <class T, class Combine>
  __device__ static T reduce(T value, const Combine& combine) {
    value = combine(LaneSets<lesser(threads, warp_size), false>{}, value);
    if constexpr (warps > 1) {
      // Each call has its own lambda and so its own array, and no second barrier is needed.
      __shared__ Registers<T, warps> of_warp;
      if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = value;
      __syncthreads();
      value = combine(LaneSets<warps, true>{}, of_warp[threadIdx.x % warps]);
    }
    return value;
  }

  /// A bit for each r with which the thread's sample t + r * threads lies from `first` to `last`.
  __device__ static unsigned turns_within(int first, int last) {
    const auto turns_before = [](int end) {
      return __funnelshift_lc(~0U, 0, (end - threadIdx.x + (threads - 1)) / threads);
    };
    return turns_before(last + 1) & ~turns_before(first);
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
