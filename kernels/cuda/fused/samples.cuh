#pragma once

// From a pixel's row to its centred samples, flags and ZPD. Thread t holds the samples
// t + r * threads for r below Count. Past the row's end the last sample repeats, so that it changes
// no extreme; its weight there is 0.

#include "kernels/cuda/fused/team.cuh"
#include "kernels/cuda/zpd_and_flags.cuh"

namespace centerburst::cuda::fused {

template <int Count>
struct Centred {
  Registers<float, Count> values;
  /// What the values were divided by.
  float unit;
  std::uint32_t flags;
  /// For integers, the ZPD for a search of the whole row comes for free.
  bool knows_farthest;
  int farthest;
};

template <class T, int Count>
struct Loaded {
  Registers<T, Count> values;
  T last;
};

/// `read` takes a sample's address.
template <int Threads, int Count, class Sample, class Read>
__device__ inline auto load_samples(const Sample* row, int samples, const Read& read) {
  Loaded<decltype(read(row)), Count> loaded;
  const Sample* own = row + threadIdx.x;
  const unsigned last = samples - 1;
  constexpr int group = 8;
  unrolled<Count / group>([&](int number) {
    const int first = number * group;
    if ((first + group) * Threads <= samples) {
      unrolled<group>([&](int r) { loaded.values[first + r] = read(own + (first + r) * Threads); });
    } else {
      unrolled<group>([&](int r) {
        loaded.values[first + r] = read(row + min(threadIdx.x + (first + r) * Threads, last));
      });
    }
  });
  loaded.last = read(row + last);
  return loaded;
}

/// A value in the upper half of a key and its position in the lower, so that one comparison finds
/// the extreme and where it first occurs.
struct alignas(16) IntegerSurvey {
  unsigned sum;
  unsigned low_key;
  unsigned high_key;
};

template <class Team>
__device__ inline IntegerSurvey reduce_survey(IntegerSurvey own) {
  const auto combine = [](IntegerSurvey a, IntegerSurvey b) {
    return IntegerSurvey{a.sum + b.sum, min(a.low_key, b.low_key), max(a.high_key, b.high_key)};
  };
#if __CUDA_ARCH__ >= 800
  if constexpr (Team::warps > 0) {
    return Team::reduce_warps(IntegerSurvey{__reduce_add_sync(whole_warp, own.sum),
                                            __reduce_min_sync(whole_warp, own.low_key),
                                            __reduce_max_sync(whole_warp, own.high_key)},
                              combine);
  }
#endif
  return Team::reduce(own, combine);
}

/// For uint16 and int16, in exact integer arithmetic.
template <class Team, int Count>
__device__ inline Centred<Count> centre(Loaded<unsigned, Count> loaded,
                                        const Arguments& arguments) {
  const SampleRows& rows = arguments.rows;
  const BeforeFft& before = arguments.before;
  constexpr int threads = Team::threads;
  // These bits, with a sample in the lower half, are the float 2^23 + sample. Flipping a signed
  // sample's top bit on the way makes it an unsigned one on a pedestal.
  constexpr unsigned two_to_23 = 0x4b000000;
  const int pedestal = rows.format.type == SampleType::int16 ? 0x8000 : 0;
  const int samples = rows.samples;

  auto& bits = loaded.values;
  const int last = loaded.last ^ pedestal;

  IntegerSurvey own{0U - Count * two_to_23, ~0U, 0};
  unrolled<Count>([&](int r) {
    bits[r] ^= two_to_23 | pedestal;
    own.sum += bits[r];
    own.low_key = min(own.low_key, bits[r] * 0x10000 + r * threads);
    own.high_key = max(own.high_key, bits[r] * 0x10000 + (0xffff - r * threads));
  });
  const auto [padded_sum, low_key, high_key] =
      reduce_survey<Team>({own.sum, own.low_key + threadIdx.x, own.high_key - threadIdx.x});

  const int sum =
      before.remove_mean ? padded_sum - (Count * threads - samples) * last : pedestal * samples;
  const int low = low_key >> 16;
  const int high = high_key >> 16;
  const int low_at = low_key & 0xffff;
  const int high_at = ~high_key & 0xffff;
  const int up = high * samples - sum;
  const int down = sum - low * samples;

  Centred<Count> centred;
  centred.unit = 1;
  centred.knows_farthest = true;
  centred.flags = flags_of_extremes(low - pedestal, high - pedestal, before);
  centred.farthest = up == down ? min(low_at, high_at) : up > down ? high_at : low_at;
  const float inverse = __fdividef(1, samples);
  const int whole = __float2int_rn(sum * inverse);
  const float coarse = __uint_as_float(two_to_23 + whole);
  const float fine = (sum - whole * samples) * inverse;
  unrolled<Count>([&](int r) { centred.values[r] = (__uint_as_float(bits[r]) - coarse) - fine; });
  return centred;
}

template <class Team, int Count>
__device__ inline Centred<Count> centre(const Loaded<float, Count>& loaded,
                                        const Arguments& arguments) {
  const auto& values = loaded.values;
  struct alignas(16) FloatSurvey {
    /// Of the threads' means, over twice their number. It cannot overflow, even where the largest
    /// float marks missing data.
    Precise sum;
    float low;
    float high;
  };
  // Differences from the thread's first sample are free of the pedestal, and can add up in float32.
  constexpr float shrink = 0.5F / Count;
  FloatSurvey own{{}, values[0], values[0]};
  float differences = 0;
  unrolled<Count, 1>([&](int r) {
    differences += fmaf(values[r], shrink, -shrink * values[0]);
    own.low = fminf(own.low, values[r]);
    own.high = fmaxf(own.high, values[r]);
  });
  own.sum = scaled(exact_sum(values[0] / 2, differences), 1.0F / Team::threads);
  const auto [sum, low, high] = Team::reduce(own, [](FloatSurvey a, FloatSurvey b) {
    return FloatSurvey{a.sum + b.sum, fminf(a.low, b.low), fmaxf(a.high, b.high)};
  });

  Centred<Count> centred;
  centred.knows_farthest = false;
  centred.farthest = 0;
  centred.flags =
      isfinite(sum.high) ? flags_of_extremes(low, high, arguments.before) : flag::not_finite;
  const Precise half_mean = sum + tidied(sum + -loaded.last / 2) * arguments.padding_share;
  // Subtracting the mean's first part is exact under a pedestal.
  const Precise mean = arguments.before.remove_mean ? scaled(tidied(half_mean), 2) : Precise{};
  const float excursion = fmaxf(high - mean.high, mean.high - low);
  centred.unit = magnitude_of(excursion);
  const float gain = inverse_magnitude_of(excursion);
  unrolled<Count>(
      [&](int r) { centred.values[r] = fmaf(values[r] - mean.high, gain, -mean.low * gain); });
  return centred;
}

/// From wherever the kernel has put the pixel's samples so far.
template <class Team, int Count>
__device__ inline Centred<Count> load_centred(const Arguments& arguments, Index pixel) {
  const SampleRows& rows = arguments.rows;
  const auto load_stored = [&]<class Sample, class Word>(Sample, Word) {
    if constexpr (Team::threads < least_coalescing_team) {
      return load_samples<Team::threads, Count>(
          reinterpret_cast<const Word*>(Team::memory(arguments)), rows.samples,
          [](const Word* word) { return *word; });
    } else {
      return load_samples<Team::threads, Count>(
          static_cast<const Sample*>(rows.data) + pixel * rows.samples, rows.samples,
          [](const Sample* sample) -> Word { return __ldg(sample); });
    }
  };
  if (!arguments.has_prologue && rows.format.type != SampleType::float32)
    return centre<Team>(load_stored(std::uint16_t{}, unsigned{}), arguments);
  const auto load_corrected = [&] {
    const auto* x = reinterpret_cast<const Precise*>(Team::memory(arguments));
    const Precise level = arguments.before.remove_mean
                              ? typical_level(rows.samples, [&](int i) { return x[i]; })
                              : Precise{};
    return load_samples<Team::threads, Count>(
        x, rows.samples, [&](const Precise* sample) { return difference(*sample, level); });
  };
  return centre<Team>(arguments.has_prologue ? load_corrected() : load_stored(float{}, float{}),
                      arguments);
}

/// The first position of the largest |value| from `first` to `last`.
template <class Team, int Count>
__device__ inline int search(const Registers<float, Count>& values, int first, int last) {
  struct alignas(8) Peak {
    float height;
    int at;
  };
  const int offset = threadIdx.x - first;
  Peak own{-1, 0};
  unrolled<Count>([&](int r) {
    const bool in_range =
        static_cast<unsigned>(offset + r * Team::threads) <= static_cast<unsigned>(last - first);
    if (in_range && fabsf(values[r]) > own.height) own = {fabsf(values[r]), r * Team::threads};
  });
  own.at += threadIdx.x;
  return Team::reduce(own,
                      [](Peak a, Peak b) {
                        return b.height > a.height || (b.height == a.height && b.at < a.at) ? b : a;
                      })
      .at;
}

}  // namespace centerburst::cuda::fused
