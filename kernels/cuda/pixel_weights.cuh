#pragma once

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/packing.cuh"

namespace centerburst::cuda {

/// How far the phase segment of one pixel extends on each side of the ZPD.
__device__ inline int segment_reach(const Weights& weights, int samples, int zpd) {
  return min(weights.phase_reach, min(zpd, samples - 1 - zpd));
}

/// The weights of sample i in the interferogram (re) and in the phase segment (im).
__device__ inline Complex compute_weights(const Weights& weights, int samples, int zpd, int i) {
  double main = 0;
  double phase = 0;
  op::multiply_weights(weights.ops, weights.op_count, samples, zpd, i, 1, &main, &phase);
  if (phase != 0) phase *= phase_gain(samples, segment_reach(weights, samples, zpd));
  return {static_cast<float>(main), static_cast<float>(phase)};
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

  __device__ Complex operator[](int i) const {
    const int slot = i - phase_start;
    return {__ldg(main + i), static_cast<unsigned>(slot) < phase_width ? __ldg(phase + slot) : 0};
  }
};

}  // namespace centerburst::cuda
