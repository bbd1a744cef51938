#pragma once

#include <cmath>
#include <vector>

#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// Subtracts the least-squares polynomial, as the projections on polynomials that are orthogonal on
/// even steps: the constant, the line through the middle, and those of `basis`.
struct SubtractFit {
  /// Up to here, float32 holds the line's values exactly.
  static constexpr Index longest_line = Index{1} << 24;

  static Index tabled_orders(int order, Index samples) {
    return order > 0 && samples <= longest_line ? order - 1 : order;
  }

  /// The last `tabled_orders` of Gram's polynomials, which have the norm 1. With s counting from
  /// the middle, they obey b(k + 1) q[k + 1] = s q[k] - b(k) q[k - 1].
  static std::vector<double> tabulate_basis(int order, Index samples) {
    const auto n = static_cast<double>(samples);
    std::vector<double> b;
    for (int k = 0; k <= order; ++k)
      b.push_back(k / 2.0 * std::sqrt((n * n - k * k) / std::abs(4 * k * k - 1)));
    const Index rows = tabled_orders(order, samples);
    std::vector<double> basis(rows * samples);
    for (Index i = 0; i < samples && rows > 0; ++i) {
      const double s = static_cast<double>(i) - (n - 1) / 2;
      double earlier = 0;
      double q = 1 / std::sqrt(n);
      for (int k = 0; k < order; ++k) {
        earlier = std::exchange(q, (s * q - b[k] * earlier) / b[k + 1]);
        if (k >= order - rows) basis[(k - order + rows) * samples + i] = q;
      }
    }
    return basis;
  }

  /// 0 is the mean.
  int order;
  PreciseView basis = {};

  auto views() { return std::tie(basis); }
  [[nodiscard]] int taps_per_value() const { return 2 * order; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel) const {
    const int samples = pixel.samples;
    const int rows = basis.size > 0 ? basis.size / samples : 0;
    const float unit = magnitude_of(pixel.largest);
    const float gain = inverse_magnitude_of(pixel.largest);
    const Precise n = precise(samples);
    for (int part = 0; part < pixel.parts; ++part) {
      Precise* x = pixel.part(part);
      if (order == rows) {
        const Precise mean =
            scaled(Team::sum(samples, [&](int i) { return scaled(x[i], gain); }) / n, unit);
        Team::fill(x, samples, [&](int i) { return x[i] - mean; });
      } else {
        const auto line = [&](int i) { return static_cast<Plain>(2 * i - (samples - 1)); };
        const auto sums = Team::sum(samples, [&](int i) {
          const Precise value = scaled(x[i], gain);
          return Registers<Precise, 2>{{value, value * line(i)}};
        });
        const Precise mean = scaled(sums[0] / n, unit);
        const Precise slope = scaled(sums[1] * 3.0F / (n * (n * n + -1.0F)), unit);
        Team::fill(x, samples, [&](int i) { return x[i] - (slope * line(i) + mean); });
      }
      for (int row = 0; row < rows; ++row) {
        const PreciseView q = basis.part(Index{row} * samples, samples);
        const Precise component =
            tidied(Team::sum(samples, [&](Index i) { return q[i] * scaled(tidied(x[i]), gain); }));
        Team::fill(x, samples, [&](Index i) { return x[i] - scaled(component * q[i], unit); });
      }
    }
  }
};

}  // namespace centerburst::op
