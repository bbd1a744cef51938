#pragma once

// Kernels that take rows of any length give each pixel a group of threads: threadIdx.x counts
// within the group. A group is one warp among several in a block, or a whole block.

#include <algorithm>
#include <bit>
#include <type_traits>

#include "kernels/cuda/launches.hpp"
#include "kernels/row_stats.hpp"

namespace centerburst::cuda {

inline constexpr int warp_size = 32;
inline constexpr int max_group_size = 1024;
inline constexpr unsigned whole_warp = 0xffffffff;

struct GroupLaunch {
  dim3 block;
  dim3 grid;

  GroupLaunch(int samples, Index pixels) {
    const unsigned threads = std::clamp<unsigned>(std::bit_floor<unsigned>(samples / 16), warp_size,
                                                  samples < 65536 ? 256 : max_group_size);
    block = dim3(threads, threads == warp_size ? 4 : 1);
    grid = dim3(static_cast<unsigned>(ceil_div(pixels, block.y)));
  }
};

__device__ inline Index group_pixel() { return Index{blockIdx.x} * blockDim.y + threadIdx.y; }

__device__ inline void group_sync() {
  if (blockDim.x > warp_size) {
    __syncthreads();
  } else {
    __syncwarp();
  }
}

/// The value that the lane `distance` away holds, for any plain type.
template <class T>
__device__ inline T exchange(T value, int distance, unsigned lanes = whole_warp) {
  Registers<unsigned, sizeof(T) / 4> words;
  memcpy(&words, &value, sizeof value);
  unrolled<sizeof(T) / 4>([&](int i) { words[i] = __shfl_xor_sync(lanes, words[i], distance); });
  memcpy(&value, &words, sizeof value);
  return value;
}

/// Combines one value from each thread of the group, and gives all of them the result.
template <class T, class Combine>
__device__ inline T group_reduce(T value, const Combine& combine) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    value = combine(value, exchange(value, distance));
  }
  if (blockDim.x == warp_size) return value;

  __shared__ Registers<T, max_group_size / warp_size> of_warp;
  const int warps = blockDim.x / warp_size;
  __syncthreads();
  if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size] = value;
  __syncthreads();
  value = of_warp[threadIdx.x & (warps - 1)];
  for (int distance = warps / 2; distance > 0; distance /= 2) {
    value = combine(value, exchange(value, distance));
  }
  return value;
}

/// Calls use(i, load(i)) for a thread's share of the indices from `first` to `last`. It loads
/// `Burst` values before it uses any, or the thread would wait for memory once for each.
template <int Burst = 8, class Load, class Use>
__device__ inline void for_own_share(int first, int last, const Load& load, const Use& use) {
  const int step = blockDim.x;
  for (int start = first + threadIdx.x; start <= last; start += Burst * step) {
    Registers<decltype(load(0)), Burst> values;
    unrolled<Burst>([&](int n) { values[n] = load(min(start + n * step, last)); });
    unrolled<Burst>([&](int n) {
      if (start + n * step <= last) use(start + n * step, values[n]);
    });
  }
}

/// The extremes of some samples with their first positions, and their sum.
template <class Sample>
struct Extremes {
  using Value = std::conditional_t<std::is_integral_v<Sample>, int, Sample>;
  using Sum = std::conditional_t<std::is_integral_v<Sample>, long long, double>;

  Value min;
  Value max;
  int min_at;
  int max_at;
  Sum sum;

  __device__ RowStats stats() const {
    return {static_cast<double>(min), static_cast<double>(max), static_cast<double>(sum)};
  }

  /// The first position of the largest |x - mean|.
  __device__ int farthest_from(double mean) const {
    const double up = max - mean;
    const double down = mean - min;
    return up == down ? lesser(min_at, max_at) : up > down ? max_at : min_at;
  }
};

template <class Sample>
__device__ inline Extremes<Sample> find_extremes(const Sample* row, int first, int last) {
  using Result = Extremes<Sample>;
  Result own{row[first], row[first], first, first, 0};
  for_own_share(
      first, last, [&](int i) { return row[i]; },
      [&](int i, typename Result::Value value) {
        if (value < own.min) own.min = value, own.min_at = i;
        if (value > own.max) own.max = value, own.max_at = i;
        own.sum += value;
      });
  return group_reduce(own, [](Result a, Result b) {
    if (b.min < a.min || (b.min == a.min && b.min_at < a.min_at))
      a.min = b.min, a.min_at = b.min_at;
    if (b.max > a.max || (b.max == a.max && b.max_at < a.max_at))
      a.max = b.max, a.max_at = b.max_at;
    a.sum += b.sum;
    return a;
  });
}

/// Sets a pixel's flags and ZPD, unless an earlier kernel has. `search` is called by all of its
/// threads or by none, and may be given samples that are not finite.
struct ZpdAndFlags {
  std::uint32_t flags;
  int zpd;
  /// Whether no sample is farther from the mean than that at the ZPD.
  bool zpd_is_largest;

  template <class Search>
  __device__ ZpdAndFlags(const BeforeFft& before, const SampleRows& rows, Index pixel,
                         bool is_writer, std::uint32_t sample_flags, const Search& search) {
    if (before.has_zpd_and_flags) {
      flags = rows.flags[pixel], zpd = rows.zpd[pixel], zpd_is_largest = false;
      return;
    }
    const auto first = static_cast<int>(before.find.first);
    const auto last = static_cast<int>(before.find.last);
    zpd_is_largest = last - first + 1 == rows.samples;
    zpd = first < last ? search(first, last, zpd_is_largest) : first;
    if (before.find.given.exists()) {
      const int given = *before.find.given.row<std::int32_t>(rows.first + pixel);
      if (given >= 0) zpd = given;
      zpd_is_largest = false;
    }
    const bool is_usable = (sample_flags & flag::unusable) == 0;
    flags = sample_flags | (is_usable ? before.find.edge_flag(zpd) : 0);
    if (!is_usable) zpd = first;
    if (is_writer) rows.zpd[pixel] = zpd, rows.flags[pixel] = flags;
  }
};

}  // namespace centerburst::cuda
