#pragma once

// Reading a spectrum between its bins, which `off_axis`, `axis_correction` and `resample` share.

#include <string>

#include "stages/reference_pixel.hpp"

namespace centerburst {

/// A windowed sinc over 32 bins is exact to 1e-5 if the transform has 2.5 times as many points as
/// the window's half-width.
enum class Interpolator { sinc, linear };

/// Value j becomes s gains[j] x(s positions[j] - origin), with s from a table, or else 1. The
/// positions count bins.
class Interpolation {
 public:
  Interpolation(Interpolator interpolator, std::vector<double> positions, std::vector<double> gains,
                double origin = 0);

  /// In float64, with the formula of the weights in place of the op's table.
  void apply(ReferencePixel& pixel, TableSlot scales = no_table) const;
  [[nodiscard]] op::Interpolate lower(int parts, TableSlot scales = no_table) const;

  [[nodiscard]] const std::vector<double>& positions() const { return positions_; }
  [[nodiscard]] int taps() const { return taps_; }

 private:
  std::vector<double> positions_;
  std::vector<double> gains_;
  double origin_;
  int taps_;
  std::vector<float> weight_table_;
};

/// Advice for a spectrum whose bins are too far apart for the sinc.
std::optional<std::string> warn_of_coarse_bins(const Signal& spectrum, Index zpd,
                                               std::string_view stage);

}  // namespace centerburst
