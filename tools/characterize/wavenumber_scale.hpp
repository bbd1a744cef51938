#pragma once

#include "tools/characterize/optics_fit.hpp"

namespace centerburst::characterize {

/// For each pixel, a line's apparent wavenumber over its true one.
struct ScaleMap {
  /// After any binning.
  Shape image;
  /// Every pixel has one: the fit's if that explains the measured ones, and else its own.
  PixelMap scales;
  /// With `common_uncertainty`.
  PixelMap uncertainties;
  /// NaN where the line was not found.
  PixelMap measured;
  /// The part that is the same in all pixels.
  double common_uncertainty;
  bool is_fitted;
};

struct WavenumberScale {
  Result<ScaleMap> map;
  Result<Optics> optics;
};

/// Refuses a `line`, in cm-1, that lies outside the spectrum.
void check_line(const Readings& readings, double line);

WavenumberScale estimate_scale(const Readings& readings, std::optional<double> line,
                               const std::optional<BadPixels>& bad);

}  // namespace centerburst::characterize
