#pragma once

// Takes the mean off the floats that a team holds, and brings them to about 1. Thread t holds the
// samples t + r * threads for r below Count. Past the row's end the last sample repeats, so that it
// changes no extreme; its weight there is 0.

#include "kernels/cuda/fused/team.cuh"
#include "kernels/cuda/zpd_and_flags.cuh"

namespace centerburst::cuda::fused {

template <class T, int Count>
struct Loaded {
  Registers<T, Count> values;
  T last;
};

template <int Count>
struct Centred {
  Registers<float, Count> values;
  /// What the values were divided by.
  float unit;
  std::uint32_t flags;
  /// For integers, the ZPD for a search of the whole row often comes for free.
  bool knows_peak = false;
  Peak peak = {};
};

/// For values that no longer stand on a pedestal, whose mean float32 can find.
class LevelledCentring {
 public:
  template <class Team, int Count>
  __device__ LevelledCentring(Team /*team*/, const Registers<float, Count>& values,
                              const Arguments& arguments) {
    struct alignas(8) Levels {
      /// Over twice the number of slots, so that it cannot overflow.
      float sum;
      unsigned largest_bits;
    };
    const int samples = arguments.rows.samples;
    const unsigned in_row = Team::turns_within(0, samples - 1);
    float sum = 0;
    float largest = 0;
    unrolled<Count>([&](int r) {
      sum = (in_row >> r & 1) != 0 ? fmaf(values[r], 0.5F / Count, sum) : sum;
      largest = fmaxf(largest, fabsf(values[r]));
    });
    const Levels all = Team::reduce(
        Levels{sum * (1.0F / Team::threads), __float_as_uint(largest)}, [](auto lanes, Levels own) {
          return Levels{lanes.sum(own.sum), lanes.most(own.largest_bits)};
        });
    is_finite_ = isfinite(all.sum);
    unit_ = magnitude_of(__uint_as_float(all.largest_bits));
    gain_ = inverse_magnitude_of(__uint_as_float(all.largest_bits));
    mean_ = arguments.before.remove_mean
                ? all.sum * gain_ * __fdividef(2 * Count * Team::threads, samples)
                : 0;
  }

  [[nodiscard]] __device__ float operator()(float value) const {
    return fmaf(value, gain_, -mean_);
  }

  template <int Count>
  [[nodiscard]] __device__ Centred<Count> operator()(const Registers<float, Count>& values) const {
    Centred<Count> centred{{}, unit_, is_finite_ ? 0 : flag::not_finite};
    unrolled<Count>([&](int r) { centred.values[r] = (*this)(values[r]); });
    return centred;
  }

 private:
  bool is_finite_;
  float unit_;
  float gain_;
  /// In units of `unit_`.
  float mean_;
};

/// For values as they were measured.
template <class Team, int Count>
__device__ inline Centred<Count> centre(const Loaded<float, Count>& loaded,
                                        const Arguments& arguments) {
  const auto& values = loaded.values;
  struct alignas(16) FloatLevels {
    /// Of the threads' means, over twice their number. It cannot overflow, even where the largest
    /// float marks missing data.
    Precise sum;
    float low;
    float high;
  };
  // Differences from the thread's first sample are free of the pedestal, and can add up in float32.
  constexpr float shrink = 0.5F / Count;
  FloatLevels own{{}, values[0], values[0]};
  float differences = 0;
  unrolled<Count, 1>([&](int r) {
    differences += fmaf(values[r], shrink, -shrink * values[0]);
    own.low = fminf(own.low, values[r]);
    own.high = fmaxf(own.high, values[r]);
  });
  own.sum = scaled(exact_sum(values[0] / 2, differences), 1.0F / Team::threads);
  const auto [sum, low, high] = Team::reduce(own, [](auto lanes, FloatLevels some) {
    const auto key = [](float value) { return reordered(__float_as_int(value)); };
    return FloatLevels{lanes.sum(some.sum), __int_as_float(reordered(lanes.least(key(some.low)))),
                       __int_as_float(reordered(lanes.most(key(some.high))))};
  });

  Centred<Count> centred;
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

}  // namespace centerburst::cuda::fused
