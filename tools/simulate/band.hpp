#pragma once

#include <complex>
#include <vector>

namespace centerburst {

/// phase(f) = offset + dispersion (f - 0.22)^2
struct PhaseError {
  double offset;
  double dispersion;
};

/// A Gaussian, whose interferogram has a closed form, phase error included.
struct Band {
  double centre;
  double width;
  double height;
  /// Beside the instrument's.
  double phase = 0;

  [[nodiscard]] double spectrum(double frequency) const;
  /// The integral of spectrum(f) exp(i phase(f) + 2 pi i f t).
  [[nodiscard]] std::complex<double> interferogram(double t, const PhaseError& error) const;
};

/// Bands that always occur together.
using Component = std::vector<Band>;

double spectrum_of(const Component& component, double frequency);

}  // namespace centerburst
