#pragma once

// Interferograms with a closed form. Frequencies are in cycles a sample.

#include <cstdint>
#include <vector>

#include "core/index.hpp"

namespace centerburst::test {

using Row = std::vector<double>;

/// A Gaussian in the spectrum. Its area is its share of the centre burst's height.
struct Band {
  double centre;
  double width;
  double area;

  [[nodiscard]] double density(double frequency) const;
};

/// The sum of the bands' interferograms, with a constant phase error in radians.
Row interferogram(Index samples, double zpd, const std::vector<Band>& bands, double phase = 0,
                  double pedestal = 0);

Row tone(Index samples, double frequency, double phase, double amplitude, double pedestal = 0);

/// Uniform from `low` to `high`.
Row noise(Index samples, std::uint64_t seed, double low, double high);

Row operator+(Row a, const Row& b);

}  // namespace centerburst::test
