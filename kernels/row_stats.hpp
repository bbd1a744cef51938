#pragma once

#include <cfloat>
#include <cstdint>

#include "centerburst/flags.hpp"
#include "kernels/portable.hpp"

namespace centerburst {

/// One pass over a pixel's samples gives these, and with them its flags, mean and largest
/// excursion.
struct RowStats {
  double min;
  double max;
  double sum;

  [[nodiscard]] CENTERBURST_INLINE std::uint32_t flags(double saturation_level) const {
    // A NaN or an infinity among the samples always reaches the sum. Finite means in float32.
    if (!(sum * 0 == 0) || max > FLT_MAX || min < -FLT_MAX) return flag::not_finite;
    return (min == max ? flag::constant : 0) | (max >= saturation_level ? flag::saturated : 0);
  }

  /// The largest |x - mean|.
  [[nodiscard]] CENTERBURST_INLINE double excursion(double mean) const {
    return greater(max - mean, mean - min);
  }
};

}  // namespace centerburst
