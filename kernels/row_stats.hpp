#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "centerburst/flags.hpp"

#include "core/sample_type.hpp"
#include "kernels/portable.hpp"

namespace centerburst {

/// One look at a pixel's samples gives these, and with them its flags, mean and largest
/// excursion.
struct RowStats {
  double min;
  double max;
  double sum;

  [[nodiscard]] CENTERBURST_INLINE std::uint32_t flags(const Saturation& saturation) const {
    // A NaN among the samples reaches the sum or an extreme. Finite means in float32.
    if (!(sum * 0 == 0 && max <= FLT_MAX && min >= -FLT_MAX)) return flag::not_finite;
    return (min == max ? flag::constant : 0) |
           (max >= saturation.high || min <= saturation.low ? flag::saturated : 0);
  }

  /// The largest |x - mean|.
  [[nodiscard]] CENTERBURST_INLINE double excursion(double mean) const {
    return greater(max - mean, mean - min);
  }
};

/// How what a kernel finds in a pixel's samples joins the flags that earlier kernels have set.
enum class FlagRule {
  fresh,      ///< there are none
  assembled,  ///< they say only whether a reading was saturated
  kept,       ///< they stand, but the pixel can still be lost
};

CENTERBURST_INLINE std::uint32_t apply_flag_rule(FlagRule rule, std::uint32_t earlier,
                                                 std::uint32_t found) {
  const std::uint32_t lost = found & flag::not_finite;
  if (rule == FlagRule::fresh) return found;
  if (rule == FlagRule::assembled) return lost != 0 ? lost : earlier | (found & flag::constant);
  return (earlier & flag::unusable) != 0 ? earlier : earlier | lost;
}

/// What every output value of a pixel without usable samples is.
CENTERBURST_INLINE float filler(std::uint32_t flags) {
  return (flags & flag::not_finite) != 0 ? NAN : 0.0F;
}

/// The flag for a pixel in whose result there is a NaN, unless its samples explain that.
CENTERBURST_INLINE std::uint32_t nan_flag(std::uint32_t flags) {
  return (flags & (flag::not_finite | flag::replaced)) == flag::not_finite ? 0 : flag::undefined;
}

}  // namespace centerburst
