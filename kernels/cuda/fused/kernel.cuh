#pragma once

// A whole TransformKernel in one launch, which reads each sample once and writes each bin once.
//
// There are two kernels for each length. In the general one, what a recipe does not need is skipped
// by branches that all threads take alike.

#include "kernels/cuda/fused/bins.cuh"
#include "kernels/cuda/fused/epilogue.cuh"
#include "kernels/cuda/fused/prologue.cuh"
#include "kernels/cuda/fused/samples.cuh"
#include "kernels/cuda/pixel_weights.cuh"

namespace centerburst::cuda::fused {

template <class Team, int Count>
__device__ inline Registers<Complex, Count> weigh(const Registers<float, Count>& values,
                                                  const Weights& all, int samples, int zpd,
                                                  float slip) {
  constexpr int threads = Team::threads;
  Registers<Complex, Count> packed;
  const auto copy_samples = [&] {
    unrolled<Count>([&](int r) {
      packed[r] = {threadIdx.x + r * threads < samples ? values[r] : 0, 0};
    });
  };
  if (slip != 0) {
    copy_samples();
    weigh_slipped(all, samples, zpd, slip, threadIdx.x, threads, packed);
  } else if constexpr (threads * values_per_thread > max_tabled_length) {
    copy_samples();
    weigh_by_formulas(all, samples, zpd, threadIdx.x, threads, packed);
  } else {
    constexpr int group = 4;
    const WeightRows weights(all, zpd);
    const float* main = weights.main + threadIdx.x;
    const int slot = threadIdx.x - weights.phase_start;
    const float* phase = weights.phase + slot;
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
    unrolled<Count>([&](int r) { packed[r] = packed[r] * values[r]; });
  }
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
  energy = Team::reduce(energy, [](auto lanes, Complex some) { return lanes.sum(some); });
  const Balance balance = needed ? Balance(energy.re, energy.im) : Balance();
  unrolled<Count>([&](int r) {
    packed[r] = {packed[r].re * balance.x_gain, packed[r].im * balance.p_gain};
  });
  return balance;
}

template <class Team, int Count>
__device__ inline float value_at(const Registers<float, Count>& values, int i) {
  float own = 0;
  unrolled<Count>([&](int r) { own = threadIdx.x + r * Team::threads == i ? values[r] : own; });
  return Team::reduce(own, [](auto lanes, float some) { return lanes.sum(some); });
}

/// From the samples to the end of the transform's first step.
template <int Length, int Count, Variant Kind>
__device__ __forceinline__ Scaling start_transform(const Arguments& arguments, BinValue bin_value,
                                                   Index pixel, Earlier earlier) {
  using Own = Team<Length>;
  const BeforeFft& before = arguments.before;
  const SampleRows& rows = arguments.rows;
  const Centred<Count> centred = load_centred<Own, Count, Kind>(arguments, pixel);
  const ZpdAndFlags found(before, rows, pixel, earlier, centred.flags,
                          Kind == Variant::general && before.find.backward_offset != 0,
                          [&](int first, int last, bool is_all) {
                            const bool is_known = is_all && centred.knows_peak;
                            // Teams that share a warp search together or not at all.
                            if (Own::warps > 0 ? is_known : __all_sync(whole_warp, is_known))
                              return centred.peak;
                            const Peak peak = search<Own>(centred.values, first, last);
                            return is_known ? centred.peak : peak;
                          });
  const float squares = found.has_searched ? sum_of_squares<Own>(centred.values, rows.samples) : 0;
  if (threadIdx.x == 0 && Own::pixel() == pixel) found.write(before, rows, pixel, squares);
  const int zpd = found.zpd;
  const float centre =
      bin_value == BinValue::signed_projection ? value_at<Own>(centred.values, zpd) : 0;

  const float slip = Kind == Variant::general ? before.slips.slip_of(rows.first + pixel) : 0;
  Registers<Complex, Count> packed =
      weigh<Own>(centred.values, before.weights, rows.samples, zpd, slip);
  const int reach = segment_reach(before.weights, rows.samples, zpd);
  const Balance balance = balance_if<Own>(
      needs_phase(bin_value) && needs_balance(found.zpd_is_largest, rows.samples, reach), packed);
  const float factor = (found.flags & flag::unusable) != 0
                           ? filler(found.flags)
                           : before.scale / 2 * centred.unit * balance.x_norm;
  // A larger team has passed a barrier since it read the samples from this memory.
  if constexpr (Own::warps <= 1) Own::sync();
  Fft<Length>::first_step(packed, arguments.twiddles,
                          reinterpret_cast<float2*>(Own::memory(arguments)));
  return {factor, zpd, balance.p_gain == 0, centre};
}

template <int Length, Variant Kind>
__global__ void __launch_bounds__(Team<Length>::block_threads,
                                  threads_per_multiprocessor / Team<Length>::block_threads)
    restore_pixels(const __grid_constant__ Arguments arguments) {
  using Own = Team<Length>;
  const SampleRows& rows = arguments.rows;
  // A team past the end repeats the last pixel, to keep its warp whole, and writes nothing.
  const Index pixel = lesser(Own::pixel(), rows.pixels - 1);
  constexpr bool is_small = Own::threads < least_coalescing_team;
  constexpr bool is_general = Kind == Variant::general;
  const bool has_prologue = is_general && arguments.has_prologue;
  AfterFft after = arguments.after;
  if constexpr (!is_general) after.bin_value = BinValue::projection, after.phase_stride = 1;

  // Loads wait longest where a prologue makes them one after another, or a block is alone.
  if ((has_prologue || Length == max_length) && pixel + arguments.pixels_in_flight < rows.pixels) {
    prefetch(static_cast<const std::byte*>(rows.data) +
                 (pixel + arguments.pixels_in_flight) * arguments.row_bytes,
             arguments.row_bytes, Own::threads);
  }
  if constexpr (is_general) prefetch_tables<Own>(arguments, pixel);
  Earlier earlier;
  if (has_prologue) {
    if constexpr (is_general) earlier = run_prologue<Own>(arguments, pixel);
  } else {
    earlier = Earlier::of(arguments.before, rows, pixel);
    if constexpr (is_small) {
      rows.format.type == SampleType::float32 ? stage_rows<Own, std::uint32_t>(arguments)
                                              : stage_rows<Own, std::uint16_t>(arguments);
    }
  }

  const Scaling scaling = samples_per_thread(rows.samples, Length) == values_per_thread
                              ? start_transform<Length, values_per_thread, Kind>(
                                    arguments, after.bin_value, pixel, earlier)
                              : start_transform<Length, values_per_thread / 2, Kind>(
                                    arguments, after.bin_value, pixel, earlier);
  auto* const shared = reinterpret_cast<float2*>(Own::memory(arguments));
  Fft<Length>::middle_step(arguments.twiddles, shared);

  const bool has_epilogue = is_general && !arguments.epilogue.empty();
  const bool stays_shared = is_small || has_epilogue;
  float* spectrum =
      stays_shared ? Own::memory(arguments) : arguments.spectra + pixel * after.floats();
  if (Own::pixel() != pixel) after.bins = 0;
  BinWriter<Length>{after, scaling, spectrum}.write_all(shared, stays_shared);
  if (!stays_shared) return;
  Own::sync();
  int offset = 0;
  if constexpr (is_general) offset = run_epilogue<Own>(arguments);
  write_output<Own>(arguments, offset, has_epilogue && arguments.is_last);
}

template <int Length, int Longest>
const void* select_kernel(int length, Variant variant) {
  if constexpr (Length < Longest) {
    if (length > Length) return select_kernel<2 * Length, Longest>(length, variant);
  }
  return reinterpret_cast<const void*>(variant == Variant::plain
                                           ? restore_pixels<Length, Variant::plain>
                                           : restore_pixels<Length, Variant::general>);
}

}  // namespace centerburst::cuda::fused
