#pragma once

#include <algorithm>
#include <optional>

#include "core/index.hpp"

namespace centerburst {

enum class PhaseMethod { none, mertz, magnitude };

/// What the values of one pixel mean at some point of the chain. Planning passes it from stage to
/// stage before any data is touched.
struct Signal {
  /// Values for each pixel.
  Index length = 0;
  bool is_complex = false;
  double opd_step_cm = 0;
  bool has_zpd = false;
  /// The correction that `fft` is to finish.
  PhaseMethod phase_method = PhaseMethod::none;
  /// The narrowest apodization so far, if any was given a width.
  std::optional<Index> window_half_width = {};
  /// 0 for an interferogram.
  Index transform_length = 0;
  Index first_bin = 0;

  [[nodiscard]] bool is_spectrum() const { return transform_length > 0; }

  /// The wavenumber in cm^-1 of a spectrum's value, or an interferogram's OPD in cm from its start.
  [[nodiscard]] double coordinate(Index position) const {
    if (!is_spectrum()) return static_cast<double>(position) * opd_step_cm;
    // In this order a round step gives round wavenumbers, which a crop's round limits then keep.
    return static_cast<double>(first_bin + position) * (1 / opd_step_cm) /
           static_cast<double>(transform_length);
  }
};

/// The two sides of an interferogram, in samples.
struct Wings {
  Index short_wing;
  Index long_wing;
  /// +1 if the long wing follows the ZPD.
  int side;

  Wings(Index samples, Index zpd)
      : short_wing(std::min(zpd, samples - 1 - zpd)),
        long_wing(std::max(zpd, samples - 1 - zpd)),
        side(zpd <= samples - 1 - zpd ? 1 : -1) {}
};

}  // namespace centerburst
