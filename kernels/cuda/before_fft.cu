// Everything before cuFFT in one kernel. It reads a row twice, but the second time from the cache.

#include "kernels/cuda/pixel_group.cuh"
#include "kernels/cuda/pixel_weights.cuh"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

template <class Sample, bool Tabulated>
__global__ void __launch_bounds__(max_group_size)
    pack(BeforeFft before, SampleRows rows, float2* all_packed, Scaling* scalings) {
  const Index pixel = group_pixel();
  if (pixel >= rows.pixels) return;
  const int samples = rows.samples;
  const Sample* row = static_cast<const Sample*>(rows.data) + pixel * samples;
  float2* packed = all_packed + pixel * before.length;

  const Extremes<Sample> whole = find_extremes(row, 0, samples - 1);
  const double mean = before.remove_mean ? whole.stats().sum / samples : 0;
  const ZpdAndFlags found(
      before, rows, pixel, threadIdx.x == 0,
      whole.stats().flags({before.saturated_low, before.saturated_high}),
      [&](int first, int last, bool is_all) {
        return (is_all ? whole : find_extremes(row, first, last)).farthest_from(mean);
      });
  const int zpd = found.zpd;
  if ((found.flags & flag::unusable) != 0) {
    for (int slot = threadIdx.x; slot < min(samples, before.length); slot += blockDim.x)
      packed[slot] = {0, 0};
    if (threadIdx.x == 0) scalings[pixel] = {filler(found.flags), zpd, true};
    return;
  }

  // The mean as two floats: subtracting the first is exact under a pedestal.
  const float unit = magnitude_of(whole.stats().excursion(mean));
  const float gain = 1 / unit;
  const float coarse = mean;
  const float fine = (mean - coarse) * gain;
  const WeightRows table(before.weights, zpd);
  const auto weighed = [&](int i) {
    const Complex weight = Tabulated ? table[i] : compute_weights(before.weights, samples, zpd, i);
    const float value = (row[i] - coarse) * gain - fine;
    return Complex{value * weight.re, value * weight.im};
  };

  constexpr int burst = Tabulated ? 8 : 1;
  Balance balance;
  if (before.has_phase &&
      needs_balance(found.zpd_is_largest, samples, segment_reach(before.weights, samples, zpd))) {
    Complex energy{};
    for_own_share<burst>(0, samples - 1, weighed, [&](int /*i*/, Complex value) {
      energy = energy + Complex{value.re * value.re, value.im * value.im};
    });
    energy = group_reduce(energy, [](Complex a, Complex b) { return a + b; });
    balance = Balance(energy.re, energy.im);
  }
  if (threadIdx.x == 0)
    scalings[pixel] = {before.scale * unit * balance.x_norm, zpd, balance.p_gain == 0};

  const auto put = [&](int slot, Complex value) {
    packed[slot] = {value.re * balance.x_gain, value.im * balance.p_gain};
  };
  if (samples <= before.length) return for_own_share<burst>(0, samples - 1, weighed, put);
  for (int slot = threadIdx.x; slot < before.length; slot += blockDim.x) {
    Cartesian<double> sum{};
    for (int i = slot; i < samples; i += before.length) {
      const Complex value = weighed(i);
      sum = sum + Cartesian<double>{value.re, value.im};
    }
    put(slot, {static_cast<float>(sum.re), static_cast<float>(sum.im)});
  }
}

template <class Sample>
auto kernel_for(const BeforeFft& before) {
  return before.weights.main != nullptr ? pack<Sample, true> : pack<Sample, false>;
}

}  // namespace

void launch_before_fft(const BeforeFft& before, const SampleRows& rows, float2* packed,
                       Scaling* scalings, cudaStream_t stream) {
  const auto kernel = rows.format.type == SampleType::uint16  ? kernel_for<std::uint16_t>(before)
                      : rows.format.type == SampleType::int16 ? kernel_for<std::int16_t>(before)
                                                              : kernel_for<float>(before);
  const GroupLaunch launch(rows.samples, rows.pixels);
  kernel<<<launch.grid, launch.block, 0, stream>>>(before, rows, packed, scalings);
  check_launch();
}

}  // namespace centerburst::cuda
