// Everything before cuFFT in one kernel. It reads a row more than once, but from the cache.

#include "kernels/cuda/group.cuh"
#include "kernels/cuda/pixel_weights.cuh"
#include "kernels/cuda/runtime.hpp"
#include "kernels/cuda/zpd_and_flags.cuh"

namespace centerburst::cuda {
namespace {

constexpr int long_burst = 16;
/// For values that are complex, and so take twice the registers.
constexpr int short_burst = 8;

/// A thread's samples first + n * warp_size, for which it waits only once. Past `last`, that sample
/// repeats.
template <int Count, class Sample>
__device__ inline Registers<Sample, Count> load_burst(const Sample* row, int first, int last) {
  Registers<Sample, Count> values;
  if (first + (Count - 1) * warp_size <= last) {
    const Sample* own = row + first;
    unrolled<Count>([&](int n) { values[n] = __ldg(own + n * warp_size); });
  } else {
    unrolled<Count>([&](int n) { values[n] = __ldg(row + min(first + n * warp_size, last)); });
  }
  return values;
}

/// Calls use(values, first) with each of a thread's bursts. Those of a warp are one run of samples.
template <int Count, class Sample, class Use>
__device__ inline void for_own_bursts(const Sample* row, int begin, int last, const Use& use) {
  const int lane = threadIdx.x % warp_size;
  CENTERBURST_KEEP_LOOP
  for (int first = begin + (threadIdx.x - lane) * Count + lane; first <= last;
       first += Count * blockDim.x)
    use(load_burst<Count>(row, first, last), first);
}

/// The extremes of the samples from `begin` to `last`.
template <class Sample>
class Extremes {
 public:
  struct Summary {
    float low;
    float high;
    /// Of integers, their sum. Of floats, 0 if all are finite.
    long long sum;
  };

  __device__ Extremes(const Sample* row, int begin, int last)
      : row_(row), last_(last), low_burst_(last), high_burst_(last) {
    for_own_bursts<long_burst>(row, begin, last, [&](const auto& values, int first) {
      auto low = +values[0];
      auto high = low;
      int sum = 0;
      unrolled<long_burst>([&](int n) {
        low = min(low, +values[n]), high = max(high, +values[n]);
        if constexpr (std::is_integral_v<Sample>) {
          sum += values[n];
        } else {
          sum |= isfinite(values[n]) ? 0 : 1;
        }
      });
      if constexpr (std::is_integral_v<Sample>)
        sum -= max(long_burst - 1 - (last - first) / warp_size, 0) * values[long_burst - 1];
      if (low < own_.low) own_.low = low, low_burst_ = first;
      if (high > own_.high) own_.high = high, high_burst_ = first;
      own_.sum += sum;
    });
    all_ = Group<>::reduce(own_, [](Summary a, Summary b) {
      return Summary{fminf(a.low, b.low), fmaxf(a.high, b.high), a.sum + b.sum};
    });
  }

  [[nodiscard]] __device__ const Summary& summary() const { return all_; }

  /// Of (x - mean) * gain. Only the bursts that hold the extremes are read again.
  [[nodiscard]] __device__ Peak peak(Precise mean, float gain) const {
    const auto first_at = [&](float own, float all, int first) {
      int found = last_;
      if (own != all) return found;
      const auto values = load_burst<long_burst>(row_, first, last_);
      unrolled<long_burst>([&](int n) {
        if (values[n] == all) found = min(found, first + n * warp_size);
      });
      return found;
    };
    const auto negated =
        Group<>::reduce(Registers<int, 2>{{-first_at(own_.high, all_.high, high_burst_),
                                           -first_at(own_.low, all_.low, low_burst_)}},
                        Elementwise<Greater>{});
    const Precise up = precise(all_.high) - mean;
    const Precise down = mean - precise(all_.low);
    Peak peak = Peak::of(plain(up), -negated[0], plain(down), -negated[1]).times(gain);
    // Rounded apart, the two could seem to tie.
    peak.at = Peak::of(plain(up - down), -negated[0], 0.0F, -negated[1]).at;
    return peak;
  }

 private:
  const Sample* row_;
  int last_;
  Summary own_{INFINITY, -INFINITY, 0};
  Summary all_;
  /// Where the first of the thread's bursts with its own extremes start.
  int low_burst_;
  int high_burst_;
};

template <class Sample>
__device__ inline Precise mean_of(const Sample* row, int samples,
                                  const typename Extremes<Sample>::Summary& whole) {
  if constexpr (std::is_integral_v<Sample>) {
    return tidied(precise(whole.sum) / precise(samples));
  } else {
    const float largest = fmaxf(whole.high, -whole.low);
    const float gain = inverse_magnitude_of(largest);
    const Precise sum =
        Group<>::sum(samples, [&](int i) { return precise(__ldg(row + i) * gain); });
    return scaled(tidied(sum / precise(samples)), magnitude_of(largest));
  }
}

/// A pixel's row, centred and weighed.
template <class Sample>
struct WeighedRow {
  const BeforeFft& before;
  const Sample* row;
  int samples;
  int zpd;
  float slip;
  Precise mean;
  float gain;

  /// Subtracting the mean's first part is exact under a pedestal.
  [[nodiscard]] __device__ float centred(Sample sample) const {
    return fmaf(sample - mean.high, gain, -mean.low * gain);
  }

  /// Calls use(i, value) for the samples from `begin` to `last`. Returns the sum of the squares of
  /// those that the thread has had, before their weights.
  template <int Count = short_burst, class Use>
  __device__ float for_each(int begin, int last, const Use& use) const {
    constexpr int step = warp_size;
    float squares = 0;
    for_own_bursts<Count>(row, begin, last, [&](const auto& stored, int first) {
      Registers<Complex, Count> values;
      unrolled<Count>([&](int n) {
        values[n] = {centred(stored[n]), 0};
        if (n * step <= last - first) squares = fmaf(values[n].re, values[n].re, squares);
      });
      if (slip != 0) {
        weigh_slipped(before.weights, samples, zpd, slip, first, step, values);
      } else if (before.weights.main != nullptr) {
        const WeightRows table(before.weights, zpd);
        unrolled<Count>(
            [&](int n) { values[n] = table[min(first + n * step, last)] * values[n].re; });
      } else {
        weigh_by_formulas(before.weights, samples, zpd, first, step, values);
      }
      unrolled<Count>([&](int n) {
        if (n * step <= last - first) use(Index{first} + n * step, values[n]);
      });
    });
    return squares;
  }
};

/// Makes up for the B-spline's fall: 1 / sinc(t / length)^6, for |t| up to length / 16.
__device__ inline float spline_lift(int t, int length) {
  const float angle = __fdividef(3.14159265F * t, length);
  const float square = angle * angle;
  return 1 + square * (1 + square * (8.0F / 15 + square * (191.0F / 945)));
}

enum class Packing { halves, parts, folded_parts };

template <class Sample, Packing Kind>
__global__ void __launch_bounds__(max_group_size)
    pack(const __grid_constant__ BeforeFft before, bool has_phase, SampleRows rows,
         CufftArrays arrays) {
  const Index pixel = group_pixel();
  if (pixel >= rows.pixels) return;
  const int samples = rows.samples;
  const int length = before.length;
  const Sample* row = held(static_cast<const Sample*>(rows.data) + pixel * samples);
  float2* packed = held(arrays.main + pixel * (Kind == Packing::halves ? length / 2 : length));

  const Earlier earlier = Earlier::of(before, rows, pixel);
  const Extremes extremes(row, 0, samples - 1);
  const auto& whole = extremes.summary();
  const Precise mean = before.remove_mean ? mean_of(row, samples, whole) : Precise{};
  const bool is_finite = std::is_integral_v<Sample> || whole.sum == 0;
  const float excursion = fmaxf(whole.high - mean.high, mean.high - whole.low);
  const float gain = inverse_magnitude_of(excursion);
  const ZpdAndFlags found(
      before, rows, pixel, earlier,
      is_finite ? flags_of_extremes(whole.low, whole.high, before) : flag::not_finite,
      before.find.backward_offset != 0, [&](int first, int last, bool is_all) {
        return (is_all ? extremes : Extremes(row, first, last)).peak(mean, gain);
      });
  const int zpd = found.zpd;
  // The filler takes the place of whatever an earlier pixel has left in the arrays.
  if ((found.flags & flag::unusable) != 0) {
    if (threadIdx.x != 0) return;
    found.write(before, rows, pixel, 0);
    arrays.scalings[pixel] = {filler(found.flags), zpd, true, 0};
    return;
  }

  const WeighedRow<Sample> weighed{
      before, row, samples, zpd, before.slips.slip_of(rows.first + pixel), mean, gain};
  const int reach = segment_reach(before.weights, samples, zpd);
  Balance balance;
  float squares = 0;
  if constexpr (Kind == Packing::halves) {
    const int mask = arrays.segment_length - 1;
    float2* segment = arrays.segments + pixel * arrays.segment_length;
    squares = weighed.template for_each<long_burst>(0, samples - 1, [&](Index i, Complex value) {
      reinterpret_cast<float*>(packed)[i] = value.re;
    });
    if (has_phase) {
      weighed.template for_each<1>(zpd - reach, zpd + reach, [&](int i, Complex value) {
        segment[(i - zpd) & mask].x = value.im * spline_lift(i - zpd, arrays.segment_length);
      });
      for (int t = reach + 1 + threadIdx.x; t <= before.weights.phase_reach; t += blockDim.x)
        segment[t].x = segment[-t & mask].x = 0;
    }
  } else {
    if (has_phase && needs_balance(found.zpd_is_largest, samples, reach)) {
      Complex energy{};
      weighed.for_each(0, samples - 1, [&](int /*i*/, Complex value) {
        energy = energy + Complex{value.re * value.re, value.im * value.im};
      });
      energy = Group<>::reduce(energy, Plus{});
      balance = Balance(energy.re, energy.im);
    }
    const auto balanced = [&](Complex value) {
      return float2{value.re * balance.x_gain, value.im * balance.p_gain};
    };
    if constexpr (Kind == Packing::parts) {
      squares = weighed.for_each(0, samples - 1,
                                 [&](Index i, Complex value) { packed[i] = balanced(value); });
      for (int i = samples + threadIdx.x; arrays.in_place && i < length; i += blockDim.x)
        packed[i] = {};
    } else {
      // Each slot has its sum's rounding errors beside it, as it may take very many samples.
      float2* errors = arrays.spare + pixel * length;
      for (int start = 0; start < samples; start += length) {
        squares +=
            weighed.for_each(start, min(start + length, samples) - 1, [&](int i, Complex value) {
              float2& sum = packed[i - start];
              float2& error = errors[i - start];
              const Precise re =
                  tidied((start > 0 ? Precise{sum.x, error.x} : Precise{}) + balanced(value).x);
              const Precise im =
                  tidied((start > 0 ? Precise{sum.y, error.y} : Precise{}) + balanced(value).y);
              sum = {re.high, im.high}, error = {re.low, im.low};
            });
      }
    }
  }
  if (found.has_searched) squares = Group<>::reduce(squares, Plus{});
  if (threadIdx.x == 0) {
    found.write(before, rows, pixel, squares);
    arrays.scalings[pixel] = {before.scale * magnitude_of(excursion) * balance.x_norm, zpd,
                              balance.p_gain == 0, weighed.centred(row[zpd])};
  }
}

template <class Sample>
auto kernel_for(const BeforeFft& before, const SampleRows& rows, const CufftArrays& arrays) {
  return arrays.by_halves                ? pack<Sample, Packing::halves>
         : rows.samples <= before.length ? pack<Sample, Packing::parts>
                                         : pack<Sample, Packing::folded_parts>;
}

}  // namespace

void launch_before_fft(const BeforeFft& before, BinValue bin_value, const SampleRows& rows,
                       const CufftArrays& arrays, cudaStream_t stream) {
  const auto kernel =
      rows.format.type == SampleType::uint16  ? kernel_for<std::uint16_t>(before, rows, arrays)
      : rows.format.type == SampleType::int16 ? kernel_for<std::int16_t>(before, rows, arrays)
                                              : kernel_for<float>(before, rows, arrays);
  const GroupLaunch launch(rows.samples, rows.pixels, 2 * long_burst);
  kernel<<<launch.grid, launch.block, 0, stream>>>(before, needs_phase(bin_value), rows, arrays);
  check_launch();
}

}  // namespace centerburst::cuda
