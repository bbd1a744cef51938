#pragma once

// A first, rough phase of a laser's fringes, from which their fit starts.

#include "tools/characterize/surface_fit.hpp"

namespace centerburst::characterize {

/// A frame must show so many fringes along a row, and lie as far from the sampling limit.
inline constexpr double least_fringes = 3;

/// The strongest fringes along the rows of a frame.
struct Carrier {
  /// In cycles a column.
  double frequency;
  /// In any unit that serves to compare frames.
  double power;
};

/// The frame without hot pixels and NaN, for methods that cannot leave pixels out.
Field without_extremes(const Field& frame);

/// The frame with NaN wherever a row has no fringes for a while, as behind a field stop.
Field without_flat_runs(const Field& frame, double frequency);

/// Among the frequencies from `lowest` on. The frame must be finite.
Carrier find_carrier(const Field& frame, double lowest);

/// In radians, unwrapped, and rising along the rows. The frame must be finite.
Field rough_phase(const Field& frame, double frequency);

}  // namespace centerburst::characterize
