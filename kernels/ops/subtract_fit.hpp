#pragma once

#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// Subtracts the least-squares polynomial; order 0 is the mean.
///
/// The fit is the projection on Gram's polynomials, which are orthonormal on even steps. They obey
/// b(k + 1) q[k + 1] = s q[k] - b(k) q[k - 1], s counting from the middle.
struct SubtractFit {
  int order;

  static auto views() { return std::tie(); }
  [[nodiscard]] int taps_per_value() const { return 3 * order; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const PixelSamples& pixel) const {
    const int samples = pixel.samples;
    const double n = samples;
    for (int part = 0; part < pixel.parts; ++part) {
      double* x = pixel.part(part);
      const double mean = Team::sum(samples, [&](int i) { return x[i]; }) / n;
      Team::each(samples, [&](int i) { x[i] -= mean; });
    }
    if (order == 0) return;

    const auto b = [n](double k) {
      return k / 2 * sqrt((n * n - k * k) / absolute(4 * k * k - 1));
    };
    Team::each(samples, [&, first = 1 / sqrt(n)](int i) {
      pixel.spare(0)[i] = first, pixel.spare(1)[i] = 0;
    });
    for (int k = 0; k < order; ++k) {
      const double* current = pixel.spare(k % 2);
      double* q = pixel.spare(1 - k % 2);
      Team::each(samples, [&, down = b(k), up = 1 / b(k + 1)](int i) {
        q[i] = ((i - (n - 1) / 2) * current[i] - down * q[i]) * up;
      });
      for (int part = 0; part < pixel.parts; ++part) {
        double* x = pixel.part(part);
        const double component = Team::sum(samples, [&](int i) { return x[i] * q[i]; });
        Team::each(samples, [&](int i) { x[i] -= component * q[i]; });
      }
    }
  }
};

}  // namespace centerburst::op
