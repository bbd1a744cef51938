#pragma once

#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// x <- a1 x + a2 x^2 + ...
struct Polynomial {
  ConstantView<double> coefficients;

  auto views() { return std::tie(coefficients); }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const PixelSamples& pixel) const {
    double* x = pixel.x;
    double* sum = pixel.spare(0);
    Team::each(pixel.samples, [&](int i) { sum[i] = 0; });
    for (int power = coefficients.size - 1; power >= 0; --power) {
      double* result = power > 0 ? sum : x;
      const double coefficient = coefficients[power];
      Team::each(pixel.samples, [&](int i) { result[i] = (sum[i] + coefficient) * x[i]; });
    }
    pixel.flag_overflow<Team>();
  }
};

}  // namespace centerburst::op
