#pragma once

// The ops whose arithmetic is each backend's own: see kernels/transform_kernel.hpp.

#include "core/index.hpp"
#include "kernels/portable.hpp"

namespace centerburst {

/// What becomes of a bin X, given the phase segment's bin P.
enum class BinValue {
  complex,            ///< X
  magnitude,          ///< |X|
  projection,         ///< Re(X conj P) / |P|, and Re X where P is 0
  signed_projection,  ///< that, times the sign of Re(P conj x[z])
};

CENTERBURST_INLINE constexpr bool needs_phase(BinValue value) {
  return value == BinValue::projection || value == BinValue::signed_projection;
}

/// Samples are scaled to about 1 or are integers, so a |P|^2 under this is 0 or an underflow.
inline constexpr float smallest_norm = 1e-36F;

namespace op {

/// Transforms the samples, and the phase segment if there is one, about the ZPD. The result is
/// `bins` bins from `first_bin`, which counts on through the transform's repeats.
struct Transform {
  Index length;
  double scale;
  Index first_bin;
  Index bins;
};

/// Comes directly after a Transform, whose kernel does it.
struct MakeReal {
  BinValue value;
  /// For a coarse phase, the bins from one node to the next. It divides half the length.
  Index phase_stride = 1;
};

}  // namespace op
}  // namespace centerburst
