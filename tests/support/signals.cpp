#include "tests/support/signals.hpp"

#include <cmath>
#include <numbers>

#include "core/random.hpp"

namespace centerburst::test {

using std::numbers::pi;

double Band::density(double frequency) const {
  return area / (width * std::sqrt(2 * pi)) *
         std::exp(-std::pow((frequency - centre) / width, 2) / 2);
}

Row interferogram(Index samples, double zpd, const std::vector<Band>& bands, double phase,
                  double pedestal) {
  Row row(samples, pedestal);
  for (Index i = 0; i < samples; ++i) {
    const double t = static_cast<double>(i) - zpd;
    for (const Band& band : bands) {
      row[i] += band.area * std::exp(-2 * std::pow(pi * band.width * t, 2)) *
                std::cos(2 * pi * band.centre * t + phase);
    }
  }
  return row;
}

Row tone(Index samples, double frequency, double phase, double amplitude, double pedestal) {
  return interferogram(samples, 0, {{frequency, 0, amplitude}}, phase, pedestal);
}

Row noise(Index samples, std::uint64_t seed, double low, double high) {
  Row row(samples);
  for (Index i = 0; i < samples; ++i)
    row[i] = low + (high - low) * random_unit(random_bits(seed, 0), i);
  return row;
}

Row operator+(Row a, const Row& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += b[i];
  return a;
}

}  // namespace centerburst::test
