#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// x <- x (b1 + b2 u + b3 u^2 + ...), with u = shrink x.
struct Polynomial {
  /// For a1 x + a2 x^2 + ... The power of two `shrink` makes the first and the last coefficient
  /// alike in size, as those of high powers would lie below float32's range.
  struct Tables {
    std::vector<double> coefficients;
    float shrink = 1;

    explicit Tables(std::vector<double> given) : coefficients(std::move(given)) {
      while (coefficients.size() > 1 && coefficients.back() == 0) coefficients.pop_back();
      const int steps = static_cast<int>(coefficients.size()) - 1;
      if (steps == 0) return;
      const int first = coefficients.front() == 0 ? 0 : std::ilogb(coefficients.front());
      const int exponent = std::clamp((std::ilogb(coefficients.back()) - first) / steps, -100, 100);
      shrink = std::ldexp(1.0F, exponent);
      for (int k = 1; k <= steps; ++k) coefficients[k] = std::ldexp(coefficients[k], -k * exponent);
    }
  };

  PreciseView coefficients;
  float shrink;

  explicit Polynomial(const Tables& tables)
      : coefficients(tables.coefficients), shrink(tables.shrink) {}

  auto views() { return std::tie(coefficients); }

  /// On Precise numbers, or vectors of them.
  template <class Number, int Count>
  CENTERBURST_TEAM_CODE void apply(Registers<Number, Count>& x) const {
    const int last = coefficients.size - 1;
    const Precise highest = coefficients[last];
    if (last == 0) return unrolled<Count>([&](int n) { x[n] = x[n] * highest; });
    Registers<Number, Count> sum;
    const Precise next = coefficients[last - 1];
    unrolled<Count>([&](int n) { sum[n] = x[n] * scaled(highest, shrink) + next; });
    CENTERBURST_KEEP_LOOP
    for (int power = last - 2; power >= 0; --power) {
      const Precise coefficient = coefficients[power];
      unrolled<Count>([&](int n) { sum[n] = sum[n] * scaled(x[n], shrink) + coefficient; });
    }
    unrolled<Count>([&](int n) { x[n] = sum[n] * x[n]; });
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel) const {
    pixel.replace<Team>([own = *this](auto& x, const auto& /*beside*/) { own.apply(x); });
  }
};

}  // namespace centerburst::op
