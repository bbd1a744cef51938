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

/// A row of uint16 or int16, in exact integer arithmetic.
template <class Team, int Count>
class IntegerRow {
 public:
  __device__ IntegerRow(const Loaded<unsigned, Count>& loaded, const SampleRows& rows)
      : pedestal_(rows.format.type == SampleType::int16 ? 0x8000 : 0),
        samples_(rows.samples),
        last_(loaded.last ^ pedestal_) {
    IntegerSurvey own{0U - Count * two_to_23, ~0U, 0};
    unrolled<Count>([&](int r) {
      bits_[r] = loaded.values[r] ^ (two_to_23 | pedestal_);
      own.sum += bits_[r];
      own.low_key = min(own.low_key, bits_[r] * 0x10000 + r * threads);
      own.high_key = max(own.high_key, bits_[r] * 0x10000 + (0xffff - r * threads));
    });
    own_sum_ = own.sum;
    all_ = reduce_survey<Team>({own.sum, own.low_key + threadIdx.x, own.high_key - threadIdx.x});
    all_.sum -= (Count * threads - samples_) * last_;
  }

  [[nodiscard]] __device__ std::uint32_t flags(const BeforeFft& before) const {
    return flags_of_extremes(low() - pedestal_, high() - pedestal_, before);
  }

  [[nodiscard]] __device__ Centred<Count> centred(const BeforeFft& before) const {
    const int sum = before.remove_mean ? all_.sum : pedestal_ * samples_;
    const int low_at = all_.low_key & 0xffff;
    const int high_at = ~all_.high_key & 0xffff;
    const int up = high() * samples_ - sum;
    const int down = sum - low() * samples_;
    Centred<Count> centred{{},
                           1,
                           flags(before),
                           true,
                           up == down  ? min(low_at, high_at)
                           : up > down ? high_at
                                       : low_at};
    const Mean mean(sum, samples_);
    unrolled<Count>([&](int r) { centred.values[r] = mean.residual(bits_[r]) - mean.fine; });
    return centred;
  }

  /// As op::SubtractFit of order 1.
  [[nodiscard]] __device__ Centred<Count> less_line(const BeforeFft& before,
                                                    Precise inverse_norm) const {
    unsigned by_turn = 0U - Count * (Count - 1) / 2 * two_to_23;
    unrolled<Count>([&](int r) { by_turn += r * bits_[r]; });
    const Index padded = Team::reduce(Index{threadIdx.x} * own_sum_ + Index{threads} * by_turn,
                                      [](Index a, Index b) { return a + b; });
    constexpr int slots = Count * threads;
    const Index moment = padded - Index{(slots - samples_) * (slots + samples_ - 1) / 2} * last_;
    const Precise slope = precise(2 * moment - Index{samples_ - 1} * all_.sum) * inverse_norm;
    const Mean mean(all_.sum, samples_);
    const float first = 2 * static_cast<int>(threadIdx.x) - (samples_ - 1);
    Centred<Count> centred{{}, 1, flags(before), false, 0};
    unrolled<Count>([&](int r) {
      const float t = first + 2 * r * threads;
      centred.values[r] =
          fmaf(-slope.high, t, mean.residual(bits_[r])) - fmaf(slope.low, t, mean.fine);
    });
    return centred;
  }

  /// As op::Polynomial, less a level: the polynomial is expanded about the mean's whole part.
  [[nodiscard]] __device__ Loaded<float, Count> curved(const Shortcut& shortcut) const {
    const Mean mean(all_.sum, samples_);
    const float c = mean.coarse - __uint_as_float(two_to_23 | pedestal_);
    const auto& d = shortcut.derivative;
    // Near a turning point the slope's terms cancel.
    const float first = plain(((d[3] * c + d[2]) * c + d[1]) * c + d[0]);
    const float second = (d[1].high + c * (2 * d[2].high + c * (3 * d[3].high))) / 2;
    const float third = d[2].high * (1.0F / 3) + c * d[3].high;
    const auto at = [&](unsigned bits) {
      const float r = mean.residual(bits);
      return r * fmaf(r, fmaf(r, fmaf(r, d[3].high / 4, third), second), first);
    };
    Loaded<float, Count> curve{{}, at(two_to_23 | last_)};
    unrolled<Count>([&](int r) { curve.values[r] = at(bits_[r]); });
    return curve;
  }

 private:
  static constexpr int threads = Team::threads;
  /// These bits, with a sample in the lower half, are the float 2^23 + sample. Flipping a signed
  /// sample's top bit on the way makes it an unsigned one on a pedestal.
  static constexpr unsigned two_to_23 = 0x4b000000;

  struct Mean {
    /// Its whole part plus 2^23, and the rest.
    float coarse;
    float fine;

    __device__ Mean(int sum, int samples) {
      const float inverse = __fdividef(1, samples);
      const int whole = __float2int_rn(sum * inverse);
      coarse = __uint_as_float(two_to_23 + whole);
      fine = (sum - whole * samples) * inverse;
    }

    [[nodiscard]] __device__ float residual(unsigned bits) const {
      return __uint_as_float(bits) - coarse;
    }
  };

  [[nodiscard]] __device__ int low() const { return all_.low_key >> 16; }
  [[nodiscard]] __device__ int high() const { return all_.high_key >> 16; }

  int pedestal_;
  int samples_;
  int last_;
  Registers<unsigned, Count> bits_;
  unsigned own_sum_;
  IntegerSurvey all_;
};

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
__device__ __forceinline__ Centred<Count> load_centred(const Arguments& arguments, Index pixel) {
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
  Loaded<float, Count> floats;
  std::uint32_t integer_flags = 0;
  const Shortcut& shortcut = arguments.shortcut;
  if (arguments.has_prologue) {
    const auto* x = reinterpret_cast<const Precise*>(Team::memory(arguments));
    const Precise level = arguments.before.remove_mean
                              ? typical_level(rows.samples, [&](int i) { return x[i]; })
                              : Precise{};
    floats = load_samples<Team::threads, Count>(
        x, rows.samples, [&](const Precise* sample) { return difference(*sample, level); });
  } else if (rows.format.type == SampleType::float32) {
    floats = load_stored(float{}, float{});
  } else {
    const IntegerRow<Team, Count> row(load_stored(std::uint16_t{}, unsigned{}), rows);
    if (shortcut.kind == Shortcut::Kind::none) return row.centred(arguments.before);
    if (shortcut.kind == Shortcut::Kind::line)
      return row.less_line(arguments.before, shortcut.inverse_norm);
    floats = row.curved(shortcut);
    integer_flags = row.flags(arguments.before);
  }
  Centred<Count> centred = centre<Team>(floats, arguments);
  if (shortcut.kind == Shortcut::Kind::curve) centred.flags = integer_flags;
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
