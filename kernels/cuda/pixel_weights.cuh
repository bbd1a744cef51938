#pragma once

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/packing.cuh"

namespace centerburst::cuda {

/// How far the phase segment of one pixel extends on each side of the ZPD.
__device__ inline int segment_reach(const Weights& weights, int samples, int zpd) {
  return min(weights.phase_reach, min(zpd, samples - 1 - zpd));
}

/// One pixel's rows of the tables.
struct WeightRows {
  const float* main;
  const float* phase;
  /// The sample to which phase[0] belongs.
  int phase_start;
  unsigned phase_width;

  __device__ WeightRows(const Weights& weights, int zpd)
      : main(weights.main + Index{zpd - weights.first_zpd} * weights.pitch),
        phase(weights.phase + Index{zpd - weights.first_zpd} * (2 * weights.phase_reach + 1)),
        phase_start(zpd - weights.phase_reach),
        phase_width(2 * weights.phase_reach + 1) {}

  /// The weights of sample i in the interferogram (re) and in the phase segment (im).
  __device__ Complex operator[](int i) const {
    const int slot = i - phase_start;
    return {__ldg(main + i), static_cast<unsigned>(slot) < phase_width ? __ldg(phase + slot) : 0};
  }
};

/// Without tables. `values` come with the samples first + n * step as their real parts and 0 as
/// their imaginary ones, and leave as the interferogram and the phase segment.
template <int Count>
__device__ __forceinline__ void weigh_by_formulas(const Weights& weights, int samples, int zpd,
                                                  int first, int step,
                                                  Registers<Complex, Count>& values) {
  constexpr int group = lesser(Count, 8);
  int origin = first - zpd;
  const auto t_at = [&](int n) { return origin + n * step; };
  // Most of a long row lies outside the phase segment and the ramp, so groups of it are skipped.
  const auto where = [&](const auto& is_needed, const auto& apply) {
    unrolled<Count / group>([&](int number) {
      if (!is_needed(t_at(number * group), t_at(number * group + group - 1))) return;
      unrolled<group>([&](int n) { apply(values[number * group + n], t_at(number * group + n)); });
    });
  };
  CENTERBURST_KEEP_LOOP
  for (int i = 0; i < weights.formula_count; ++i) {
    // Or the compiler would work out every |t| before the loop, and run out of registers.
    asm volatile("" : "+r"(origin));
    const op::WeightFormula<float>& formula = weights.formulas[i];
    using Kind = op::Weigh::Kind;
    if (formula.kind == Kind::smooth_ramp || formula.kind == Kind::linear_ramp) {
      const op::PlacedRamp<float> ramp(formula, samples, zpd);
      where([&](int low, int high) { return max(-low, high) > ramp.start(); },
            [&](Complex& value, int t) { value.re *= ramp.at(t); });
      continue;
    }
    const op::PlacedWindow<float> window(formula, samples, zpd);
    if (formula.kind == Kind::phase_segment) {
      const float gain = phase_gain(samples, segment_reach(weights, samples, zpd));
      where([&](int low, int high) { return max(low, -high) <= window.reach(); },
            [&](Complex& value, int t) {
              if (abs(t) <= window.reach()) value.im = value.re * gain * window(abs(t));
            });
    } else {
      window.visit([&](const auto& at) {
        unrolled<Count>([&](int n) { values[n].re *= at(abs(t_at(n))); });
      });
    }
  }
}

/// For a sweep that has slipped, whose weights no table has. The arguments are as above.
template <int Count>
__device__ __forceinline__ void weigh_slipped(const Weights& weights, int samples, int zpd,
                                              float slip, int first, int step,
                                              Registers<Complex, Count>& values) {
  // These lie in local memory, which keeps the code of a rare case short.
  Registers<float, Count> products;
  CENTERBURST_KEEP_LOOP
  for (int i = 0; i < weights.formula_count; ++i) {
    const auto multiply = [&](const auto& weight) {
      CENTERBURST_KEEP_LOOP
      for (int n = 0; n < Count; ++n)
        products[n] =
            (i > 0 ? products[n] : 1) * weight(static_cast<float>(first + n * step - zpd) - slip);
    };
    const op::WeightFormula<float>& formula = weights.formulas[i];
    if (formula.kind == op::Weigh::Kind::window) {
      op::PlacedWindow<float>(formula, samples, zpd).visit([&](const auto& at) {
        multiply([&](float t) { return at(fabsf(t)); });
      });
    } else {
      const op::PlacedRamp<float> ramp(formula, samples, zpd);
      multiply([&](float t) { return ramp.at(t); });
    }
  }
  unrolled<Count>([&](int n) { values[n].re *= products[n]; });
}

}  // namespace centerburst::cuda
