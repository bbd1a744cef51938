#include "tools/simulate/band.hpp"

#include <cmath>
#include <numbers>

namespace centerburst {

double Band::spectrum(double frequency) const {
  return height * std::exp(-std::pow((frequency - centre) / width, 2) / 2);
}

std::complex<double> Band::interferogram(double t, const PhaseError& error) const {
  using std::numbers::pi;
  constexpr double dispersion_centre = 0.22;
  const double offset = centre - dispersion_centre;
  const std::complex<double> a(1 / (2 * width * width), -error.dispersion);
  const double b = 2 * pi * t + 2 * error.dispersion * offset;
  const double angle =
      phase + error.offset + error.dispersion * offset * offset + 2 * pi * centre * t;
  return height * std::polar(1.0, angle) * std::sqrt(pi / a) * std::exp(-b * b / (4.0 * a));
}

double spectrum_of(const Component& component, double frequency) {
  double sum = 0;
  for (const Band& band : component) sum += band.spectrum(frequency);
  return sum;
}

}  // namespace centerburst
