#pragma once

// From a pixel's row to its centred samples, flags and ZPD. Thread t holds the samples
// t + r * threads for r below Count. Past the row's end the last sample repeats, so that it changes
// no extreme; its weight there is 0.

#include "kernels/cuda/fused/team.cuh"
#include "kernels/cuda/packing.cuh"

namespace centerburst::cuda::fused {

template <int Count>
struct Centred {
  Registers<float, Count> values;
  /// What the values were divided by.
  float unit;
  std::uint32_t flags;
  /// For integers, the ZPD for a search of the whole row, which comes for free.
  int farthest;
};

__device__ inline std::uint32_t flags_of_extremes(float low, float high, const BeforeFft& before) {
  return (low == high ? flag::constant : 0) |
         (high >= before.saturated_high || low <= before.saturated_low ? flag::saturated : 0);
}

template <int Threads, int Count, class Sample, class Use>
__device__ inline void load_samples(const Sample* row, int samples, const Use& use) {
  const Sample* own = row + threadIdx.x;
  const unsigned last = samples - 1;
  constexpr int group = 8;
  unrolled<Count / group>([&](int number) {
    const int first = number * group;
    if ((first + group) * Threads <= samples) {
      unrolled<group>([&](int r) { use(first + r, __ldg(own + (first + r) * Threads)); });
    } else {
      unrolled<group>([&](int r) {
        use(first + r, __ldg(row + min(threadIdx.x + (first + r) * Threads, last)));
      });
    }
  });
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
__device__ inline Centred<Count> centre(const std::uint16_t* row, const SampleRows& rows,
                                        const BeforeFft& before) {
  constexpr int threads = Team::threads;
  // These bits, with a sample in the lower half, are the float 2^23 + sample. Flipping a signed
  // sample's top bit on the way makes it an unsigned one on a pedestal.
  constexpr unsigned two_to_23 = 0x4b000000;
  const int pedestal = rows.format.type == SampleType::int16 ? 0x8000 : 0;
  const int samples = rows.samples;

  Registers<unsigned, Count> bits;
  load_samples<threads, Count>(row, samples, [&](int r, unsigned sample) { bits[r] = sample; });
  const int last = __ldg(row + samples - 1) ^ pedestal;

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
__device__ inline Centred<Count> centre(const float* row, const SampleRows& rows,
                                        const BeforeFft& before) {
  const int samples = rows.samples;
  Centred<Count> centred;
  auto& values = centred.values;
  load_samples<Team::threads, Count>(row, samples,
                                     [&](int r, float sample) { values[r] = sample; });
  const float last = __ldg(row + samples - 1);

  struct alignas(16) FloatSurvey {
    double sum;
    float low;
    float high;
  };
  // Differences from the thread's first sample are free of the pedestal, and can add up in float32.
  FloatSurvey own{0, values[0], values[0]};
  // Shrunk by a power of two, they cannot overflow even where the largest float marks missing data.
  constexpr float shrink = 0.5F / values_per_thread;
  float differences = 0;
  unrolled<Count, 1>([&](int r) {
    differences += fmaf(values[r], shrink, -shrink * values[0]);
    own.low = fminf(own.low, values[r]);
    own.high = fmaxf(own.high, values[r]);
  });
  own.sum = double{Count} * values[0] + double{differences} / shrink;
  const auto [padded_sum, low, high] = Team::reduce(own, [](FloatSurvey a, FloatSurvey b) {
    return FloatSurvey{a.sum + b.sum, fminf(a.low, b.low), fmaxf(a.high, b.high)};
  });

  const double sum = padded_sum - (Count * Team::threads - samples) * double{last};
  centred.flags = isfinite(padded_sum) ? flags_of_extremes(low, high, before) : flag::not_finite;
  // The mean as two floats: subtracting the first is exact under a pedestal.
  const float inverse = __fdividef(1, samples);
  const float coarse = before.remove_mean ? fminf(fmaxf(sum * inverse, low), high) : 0;
  const float fine =
      before.remove_mean ? static_cast<float>((sum - double{coarse} * samples) * inverse) : 0;
  centred.unit = magnitude_of(fmaxf(high - coarse, coarse - low));
  const float gain = 1 / centred.unit;
  unrolled<Count>([&](int r) { values[r] = fmaf(values[r] - coarse, gain, -fine * gain); });
  return centred;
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
