#pragma once

#include <cstdint>

#include "kernels/divisor.hpp"

namespace centerburst {

/// What the survey of an array has decided about one of its sweeps. A slip is in samples, and
/// positive if the burst comes late.
struct SweepVerdict {
  /// Taps that move samples by a part of a step. The middle one, `tap_reach` - 1, belongs to the
  /// whole part of the shift.
  static constexpr int tap_reach = 16;

  /// It differs from the others.
  bool is_outlier = false;
  bool is_rejected = false;
  /// Its burst was not found among those of its direction.
  bool is_astray = false;
  /// Against those others. op::CoAdd undoes it, and the search for slips tries it first.
  float shift = 0;
  Registers<float, 2 * tap_reach> taps = {};
  /// All that is undone of it, as `/slips` has it.
  float whole_slip = 0;
  /// The variance of its noise, in the survey's own units.
  double noise = 0;

  // These count the sweeps as they are transformed: after `co_add`, one for each direction.

  /// Against the hot view. The windows follow it.
  float slip = 0;
  /// That of the cold view which serves the sweep.
  float cold_slip = 0;
  /// The rms of the calibrated quotient's imaginary part that is left, beyond its noise.
  float misfit = 0;
  /// That is large, or slips that assume more would leave far less.
  bool is_doubtful = false;
  /// One of the two slips is too large to be undone.
  bool is_out_of_reach = false;

  // The first sweep holds these for all.

  /// Whether the even sweeps differ from the odd ones.
  bool alternates = false;
  /// Whether most of those that are co-added would not show a slip.
  bool are_too_weak = false;
  /// Sweeps share their views or their background if their numbers agree modulo this.
  int groups = 1;
  /// The variance that the hot view or the background adds to the mean of the sweeps, and that the
  /// cold view does, over that of one sweep.
  float hot_variance = 0;
  float cold_variance = 0;
};

/// The number of the first of some sweeps that is not rejected.
CENTERBURST_INLINE int first_kept(const SweepVerdict* verdicts, int count) {
  int sweep = 0;
  while (sweep + 1 < count && verdicts[sweep].is_rejected) ++sweep;
  return sweep;
}

/// The verdicts on a tile's sweeps. They repeat along the sweep axis.
struct SweepView {
  bool is_used = false;
  /// Null if there has been no survey, which reads as a verdict without findings.
  const SweepVerdict* data = nullptr;
  Divisor count = {};
  /// The tile's pixels from one sweep to the next, its sweeps, and the number of the first.
  Divisor stride = {};
  Divisor sweeps = {};
  unsigned first = 0;

  [[nodiscard]] CENTERBURST_INLINE unsigned sweep_of(Index pixel) const {
    return static_cast<unsigned>(pixel) / stride % sweeps + first;
  }

  /// Null without a survey.
  [[nodiscard]] CENTERBURST_INLINE const SweepVerdict* find(unsigned sweep) const {
    return data != nullptr ? data + sweep % count : nullptr;
  }

  [[nodiscard]] CENTERBURST_INLINE float slip_of(Index pixel) const {
    return data != nullptr ? find(sweep_of(pixel))->slip : 0;
  }
};

}  // namespace centerburst
