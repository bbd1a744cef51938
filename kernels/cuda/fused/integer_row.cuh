#pragma once

#include "kernels/cuda/fused/centring.cuh"

namespace centerburst::cuda::fused {

/// A value in the upper half of a key and its position in the lower, so that one comparison finds
/// the extreme and where it first occurs.
struct alignas(16) IntegerLevels {
  unsigned sum;
  unsigned low_key;
  unsigned high_key;
};

/// A row of uint16 or int16, in exact integer arithmetic.
template <class Team, int Count>
class IntegerRow {
 public:
  __device__ IntegerRow(const Loaded<unsigned, Count>& loaded, const SampleRows& rows)
      : pedestal_(rows.format.type == SampleType::int16 ? 0x8000 : 0),
        samples_(rows.samples),
        last_(loaded.last ^ pedestal_) {
    IntegerLevels own{0U - Count * two_to_23, ~0U, 0};
    unrolled<Count>([&](int r) {
      bits_[r] = loaded.values[r] ^ (two_to_23 | pedestal_);
      own.sum += bits_[r];
      own.low_key = min(own.low_key, bits_[r] * 0x10000 + r * threads);
      own.high_key = max(own.high_key, bits_[r] * 0x10000 + (0xffff - r * threads));
    });
    own_sum_ = own.sum;
    all_ =
        Team::reduce(IntegerLevels{own.sum, own.low_key + threadIdx.x, own.high_key - threadIdx.x},
                     [](auto lanes, IntegerLevels some) {
                       return IntegerLevels{lanes.sum(some.sum), lanes.least(some.low_key),
                                            lanes.most(some.high_key)};
                     });
    all_.sum -= (Count * threads - samples_) * last_;
  }

  [[nodiscard]] __device__ std::uint32_t flags(const BeforeFft& before) const {
    return flags_of_extremes(low() - pedestal_, high() - pedestal_, before);
  }

  [[nodiscard]] __device__ Centred<Count> centred(const BeforeFft& before) const {
    const int sum = before.remove_mean ? all_.sum : pedestal_ * samples_;
    Centred<Count> centred{
        {},
        1,
        flags(before),
        true,
        peak(high() * samples_ - sum, sum - low() * samples_).times(__fdividef(1, samples_))};
    const Mean mean(sum, samples_);
    unrolled<Count>([&](int r) { centred.values[r] = mean.residual(bits_[r]) - mean.fine; });
    return centred;
  }

  /// As op::SubtractFit of order 1.
  [[nodiscard]] __device__ Centred<Count> less_line(const BeforeFft& before,
                                                    Precise inverse_norm) const {
    unsigned by_turn = 0U - Count * (Count - 1) / 2 * two_to_23;
    unrolled<Count>([&](int r) { by_turn += r * bits_[r]; });
    const Index own = Index{threadIdx.x} * own_sum_ + Index{threads} * by_turn;
    const uint2 halves =
        Team::reduce(uint2{static_cast<unsigned>(own) & 0xffff, static_cast<unsigned>(own >> 16)},
                     [](auto lanes, uint2 some) {
                       return uint2{lanes.sum(some.x), lanes.sum(some.y)};
                     });
    const Index padded = halves.x + Index{halves.y} * 0x10000;
    constexpr int slots = Count * threads;
    const Index moment = padded - Index{(slots - samples_) * (slots + samples_ - 1) / 2} * last_;
    const Precise slope = precise(2 * moment - Index{samples_ - 1} * all_.sum) * inverse_norm;
    const Mean mean(all_.sum, samples_);
    const float first = 2 * static_cast<int>(threadIdx.x) - (samples_ - 1);
    Centred<Count> centred{{}, 1, flags(before)};
    unrolled<Count>([&](int r) {
      const float t = first + 2 * r * threads;
      centred.values[r] =
          fmaf(-slope.high, t, mean.residual(bits_[r])) - fmaf(slope.low, t, mean.fine);
    });
    return centred;
  }

  /// As op::Polynomial, less a level: the polynomial is expanded about the mean's whole part.
  [[nodiscard]] __device__ Centred<Count> curved(const Arguments& arguments) const {
    const Mean mean(all_.sum, samples_);
    const float c = mean.coarse - __uint_as_float(two_to_23 | pedestal_);
    const auto& d = arguments.shortcut.derivative;
    // Near a turning point the slope's terms cancel.
    const float first = plain(((d[3] * c + d[2]) * c + d[1]) * c + d[0]);
    const float second = (d[1].high + c * (2 * d[2].high + c * (3 * d[3].high))) / 2;
    const float third = d[2].high * (1.0F / 3) + c * d[3].high;
    const auto at = [&](unsigned bits) {
      const float r = mean.residual(bits);
      return r * fmaf(r, fmaf(r, fmaf(r, d[3].high / 4, third), second), first);
    };
    Registers<float, Count> curve;
    unrolled<Count>([&](int r) { curve[r] = at(bits_[r]); });
    const LevelledCentring centring(Team{}, curve, arguments);
    Centred<Count> centred = centring(curve);
    centred.flags = flags(arguments.before);
    // Without a turning point among the samples, their extremes are still the same two.
    const auto span = static_cast<float>(high() - low());
    centred.knows_peak =
        fabsf(first) >
        span * (2 * fabsf(second) + span * (3 * fabsf(third) + span * fabsf(d[3].high)));
    centred.peak =
        peak(fabsf(centring(at(two_to_23 | high()))), fabsf(centring(at(two_to_23 | low()))));
    return centred;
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

  /// From the distances of the highest and the lowest sample from the mean.
  template <class T>
  [[nodiscard]] __device__ Peak peak(T up, T down) const {
    return Peak::of(up, ~all_.high_key & 0xffff, down, all_.low_key & 0xffff);
  }

  int pedestal_;
  int samples_;
  int last_;
  Registers<unsigned, Count> bits_;
  unsigned own_sum_;
  IntegerLevels all_;
};

}  // namespace centerburst::cuda::fused
