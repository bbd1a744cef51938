#pragma once

#include "kernels/portable.hpp"

namespace centerburst::op {

/// When a calibrated quotient q counts as not real. Each bin is weighed by the blackbodies'
/// contrast there, so that those without light count for little.
struct ImaginaryRule {
  /// Of the sum of |Im q|, against that of 1 or of |Re q|, whichever is larger. Aligned sweeps of a
  /// field spectrometer stay below it.
  static constexpr float largest_share = 0.1F;
  /// So many bins are looked at first, and all only if they reach half of that.
  static constexpr int probes = 32;
  /// Noise changes from one bin to the next independent one by about its own size, and a phase
  /// error by less than this share.
  static constexpr float least_roughness = 0.5F;

  /// The distance of independent bins.
  int lag;

  /// Fewer bins cannot tell noise.
  [[nodiscard]] CENTERBURST_INLINE bool applies_to(int bins) const { return bins / 4 >= lag; }
  CENTERBURST_INLINE static int probe_step(int bins) { return (bins + probes - 1) / probes; }
};

}  // namespace centerburst::op
