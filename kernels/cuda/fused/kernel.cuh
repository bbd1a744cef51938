#pragma once

// The usual chain in one kernel, which reads each sample once and writes each bin once.

#include "kernels/cuda/fused/background.cuh"
#include "kernels/cuda/fused/bins.cuh"
#include "kernels/cuda/fused/samples.cuh"
#include "kernels/cuda/pixel_weights.cuh"

namespace centerburst::cuda::fused {

/// Leaves each thread 128 registers. With more threads and fewer registers it runs slower.
inline constexpr int threads_per_multiprocessor = 512;

template <class Team, int Count>
__device__ inline Registers<Complex, Count> weigh(const Registers<float, Count>& values,
                                                  const WeightRows& weights) {
  constexpr int threads = Team::threads;
  constexpr int group = 4;
  const float* main = weights.main + threadIdx.x;
  const int slot = threadIdx.x - weights.phase_start;
  const float* phase = weights.phase + slot;
  Registers<Complex, Count> packed;
  unrolled<Count>([&](int r) { packed[r] = {__ldg(main + r * threads), 0}; });
  unrolled<Count / group>([&](int number) {
    // Most of a long row lies outside the phase segment.
    const int start = number * group * threads - weights.phase_start;
    if (threads >= warp_size &&
        (start >= static_cast<int>(weights.phase_width) || start + group * threads <= 0))
      return;
    unrolled<group>([&](int member) {
      const int r = number * group + member;
      if (static_cast<unsigned>(slot + r * threads) < weights.phase_width)
        packed[r].im = __ldg(phase + r * threads);
    });
  });
  unrolled<Count>([&](int r) { packed[r] = {packed[r].re * values[r], packed[r].im * values[r]}; });
  return packed;
}

template <class Team, int Count>
__device__ inline Balance balance_if(bool needed, Registers<Complex, Count>& packed) {
  if (!__any_sync(whole_warp, needed)) return {};
  Complex energy{};
  unrolled<Count>([&](int r) {
    energy = {fmaf(packed[r].re, packed[r].re, energy.re),
              fmaf(packed[r].im, packed[r].im, energy.im)};
  });
  energy = Team::reduce(energy, [](Complex a, Complex b) { return a + b; });
  const Balance balance = needed ? Balance(energy.re, energy.im) : Balance();
  unrolled<Count>([&](int r) {
    packed[r] = {packed[r].re * balance.x_gain, packed[r].im * balance.p_gain};
  });
  return balance;
}

template <class Sample, int Length, int Count>
__global__ void __launch_bounds__(Team<Length>::threads* Team<Length>::per_block,
                                  threads_per_multiprocessor /
                                      (Team<Length>::threads * Team<Length>::per_block))
    restore_pixels(BeforeFft before, AfterFft after, SampleRows rows, const float2* twiddles,
                   float* spectra) {
  using Own = Team<Length>;
  extern __shared__ float4 block_memory[];
  const int team = Own::per_block > 1 ? threadIdx.y : 0;
  float2* shared = reinterpret_cast<float2*>(block_memory) + team * Fft<Length>::shared_values;
  // A team past the end repeats the last pixel, to keep its warp whole, and writes nothing.
  const Index number = Index{blockIdx.x} * Own::per_block + team;
  const Index pixel = lesser(number, rows.pixels - 1);
  if (number != pixel) after.bins = 0;

  __shared__ Registers<const float*, Own::per_block> backgrounds;
  if (after.ratio.background.exists())
    fetch_background<Own>(after, rows.first + pixel, backgrounds[team]);

  const auto* all_rows = static_cast<const Sample*>(rows.data);

  const Centred<Count> centred = centre<Own, Count>(all_rows + pixel * rows.samples, rows, before);

  const auto [flags, zpd, zpd_is_largest] = ZpdAndFlags(
      before, rows, pixel, threadIdx.x == 0 && number == pixel, centred.flags,
      [&](int first, int last, bool is_all) {
        return is_all && std::is_integral_v<Sample> ? centred.farthest
                                                    : search<Own>(centred.values, first, last);
      });

  Registers<Complex, Count> packed = weigh<Own>(centred.values, WeightRows(before.weights, zpd));
  const int reach = segment_reach(before.weights, rows.samples, zpd);
  const Balance balance = balance_if<Own>(
      before.has_phase && needs_balance(zpd_is_largest, rows.samples, reach), packed);
  const float factor = (flags & flag::unusable) != 0
                           ? filler(flags)
                           : before.scale / 2 * centred.unit * balance.x_norm;

  Fft<Length>::first_step(packed, twiddles, shared);
  Fft<Length>::middle_step(twiddles, shared);
  float* spectrum =
      spectra + pixel * (after.bin_value == BinValue::complex ? 2 * after.bins : after.bins);
  BinWriter<Length> writer{after, {factor, zpd, balance.p_gain == 0}, spectrum, backgrounds[team]};
  writer.write_all(shared);
  if (writer.has_nan && after.is_last) atomicOr(rows.flags + pixel, nan_flag(flags));
}

template <class Sample, int Length = min_length>
FusedKernel select_kernel(int samples, int length) {
  if constexpr (Length < max_length) {
    if (length > Length) return select_kernel<Sample, 2 * Length>(samples, length);
  }
  const auto kernel = samples_per_thread(samples, length) == values_per_thread
                          ? restore_pixels<Sample, Length, values_per_thread>
                          : restore_pixels<Sample, Length, values_per_thread / 2>;
  return {reinterpret_cast<const void*>(kernel),
          dim3(Team<Length>::threads, Team<Length>::per_block),
          static_cast<int>(Team<Length>::per_block * Fft<Length>::shared_values * sizeof(float2))};
}

}  // namespace centerburst::cuda::fused
