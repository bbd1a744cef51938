#pragma once

// The interferogram x and the phase segment p share one complex transform Z, of x + i p.
// Rounding in either reaches the other, so the two have to be of like size.

#include "kernels/ops/transform.hpp"
#include "kernels/row_buffers.hpp"

namespace centerburst::cuda {

using Complex = ComplexBin;

/// About |x| / |p| for noise. The phase weights include it; the projection does not depend on it.
__device__ inline float phase_gain(int samples, int reach) {
  return samples * rsqrtf(samples * (2.0F * reach + 1));
}

/// Whether phase_gain may be too far off, so that the two norms have to be measured. They need not
/// be if the segment holds the largest sample and a fair share of the scan.
__device__ inline bool needs_balance(bool zpd_is_largest, int samples, int reach) {
  return !zpd_is_largest || samples > 64 * Index{reach};
}

/// Factors that bring x and p to a norm of 1.
struct Balance {
  float x_gain = 1;
  float p_gain = 1;
  /// Undoes x_gain.
  float x_norm = 1;

  Balance() = default;
  __device__ Balance(float x_energy, float p_energy)
      : x_gain(x_energy > 0 ? rsqrtf(x_energy) : 0),
        p_gain(p_energy > 0 ? rsqrtf(p_energy) : 0),
        x_norm(x_energy * x_gain) {}
};

/// 2 X[k] and 2 P[k], from Z[k] and Z[M - k].
struct Unpacked {
  Complex x;
  Complex p;

  __device__ Unpacked(Complex bin, Complex mirror)
      : x{bin.re + mirror.re, bin.im - mirror.im}, p{bin.im + mirror.im, mirror.re - bin.re} {}

  __device__ float phase_norm() const { return dot(p, p); }
  __device__ float projection() const { return dot(x, p) * rsqrtf(phase_norm()); }
  __device__ float magnitude() const { return dot(x, x) * rsqrtf(dot(x, x) + smallest_norm); }
};

}  // namespace centerburst::cuda
