#pragma once

#include "kernels/portable.hpp"

namespace centerburst {

/// Makes one number of a spectrum, for an image.
struct BandMeasure {
  /// Both ends are included.
  struct Bins {
    int first = 0;
    int last = 0;
  };
  enum class Kind {
    /// The value of a single bin, and of several the integral by the trapezoid rule.
    band,
    /// That of `bins` over that of `divisor`.
    ratio,
    /// The rms about the least-squares line.
    scatter,
  };
  enum class Component { magnitude, real, imaginary };

  Kind kind = Kind::band;
  Bins bins = {};
  Bins divisor = {};
  /// Whether an integral counts from the straight line between its ends.
  bool has_baseline = false;
  /// From bin to bin, on the spectrum's axis.
  float step = 1;
  bool is_complex = false;
  Component component = Component::magnitude;

  /// `sum(n, f)` adds up f(0) to f(n - 1).
  template <class Sum>
  [[nodiscard]] CENTERBURST_TEAM_CODE float of(const float* spectrum, const Sum& sum) const {
    if (!is_complex) return of_values([=](int bin) { return spectrum[bin]; }, sum);
    const Component shown = component;
    return of_values(
        [=](int bin) {
          const float* parts = spectrum + 2L * bin;
          if (shown == Component::magnitude) return hypotf(parts[0], parts[1]);
          return parts[shown == Component::real ? 0 : 1];
        },
        sum);
  }

 private:
  template <class Value, class Sum>
  [[nodiscard]] CENTERBURST_TEAM_CODE float of_values(const Value& value, const Sum& sum) const {
    if (kind == Kind::scatter) return scatter(value, sum);
    const float upper = band(bins, value, sum);
    return kind == Kind::ratio ? upper / band(divisor, value, sum) : upper;
  }

  template <class Value, class Sum>
  [[nodiscard]] CENTERBURST_TEAM_CODE float band(Bins range, const Value& value,
                                                 const Sum& sum) const {
    if (range.first == range.last) return value(range.first);
    const int steps = range.last - range.first;
    const float ends = (value(range.first) + value(range.last)) / 2;
    const float inner = sum(steps - 1, [&](int i) { return value(range.first + 1 + i) - ends; });
    return step * (has_baseline ? inner : inner + ends * static_cast<float>(steps));
  }

  template <class Value, class Sum>
  [[nodiscard]] CENTERBURST_TEAM_CODE float scatter(const Value& value, const Sum& sum) const {
    const int count = bins.last - bins.first + 1;
    const auto n = static_cast<float>(count);
    // The level may be far above the noise.
    const float level = value(bins.first);
    const auto y = [&](int i) { return value(bins.first + i) - level; };
    const auto x = [&](int i) { return static_cast<float>(i) - (n - 1) / 2; };
    const float mean = sum(count, y) / n;
    const float slope = sum(count, [&](int i) { return x(i) * y(i); }) * 12 / (n * (n * n - 1));
    const float squares = sum(count, [&](int i) {
      const float residual = y(i) - mean - slope * x(i);
      return residual * residual;
    });
    return count > 2 ? sqrtf(squares / (n - 2)) : NAN;
  }
};

}  // namespace centerburst
