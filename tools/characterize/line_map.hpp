#pragma once

#include "tools/characterize/bad_pixels.hpp"
#include "tools/characterize/neighbourhood.hpp"

namespace centerburst::characterize {

/// Where each pixel sees a line. All numbers are shares of its true wavenumber.
struct LineMap {
  /// NaN for a pixel in which it was not found.
  PixelMap scales;
  /// From noise.
  PixelMap uncertainties;
  /// What the scales include for the continuum's slope. That slope may be of light which does not
  /// pass the absorber, so this also counts as an uncertainty.
  PixelMap slope_corrections;
  /// From the line's shape, and so the same in all pixels.
  double shape_uncertainty;
  /// Another line would have to lie this far away to be told from it.
  double resolution;
  /// Whether other lines were within the range, in more than a few pixels.
  bool has_rivals;
};

inline constexpr double lowest_scale = 0.9;
/// No laser is further from its stated wavenumber.
inline constexpr double largest_laser_error = 0.01;

/// `frequency` is the line's, in cycles a sample. Nothing if no pixel shows it.
std::optional<LineMap> map_line(Pass& pass, double frequency, const std::optional<BadPixels>& bad);

}  // namespace centerburst::characterize
