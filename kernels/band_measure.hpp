#pragma once

#include "kernels/portable.hpp"

namespace centerburst {

/// Makes one number of a spectrum, for an image.
struct BandMeasure {
  /// On the axis, between two bins.
  struct Place {
    int bin = 0;
    /// Under 1, and 0 for the last bin.
    float past = 0;
  };
  struct Range {
    Place first = {};
    Place last = {};
  };
  enum class Kind {
    /// The value at one place, and between two the integral. The spectrum is linear between its
    /// bins.
    band,
    /// That of `range` over that of `divisor`.
    ratio,
    /// The rms about the least-squares line.
    scatter,
  };
  enum class Component { magnitude, real, imaginary };

  Kind kind = Kind::band;
  Range range = {};
  Range divisor = {};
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
    const float upper = band(range, value, sum);
    return kind == Kind::ratio ? upper / band(divisor, value, sum) : upper;
  }

  template <class Value, class Sum>
  [[nodiscard]] CENTERBURST_TEAM_CODE float band(Range ends, const Value& value,
                                                 const Sum& sum) const {
    const Place first = ends.first;
    const Place last = ends.last;
    const auto at = [&](Place place) {
      const float own = value(place.bin);
      return place.past == 0 ? own : own + (value(place.bin + 1) - own) * place.past;
    };
    const int steps = last.bin - first.bin;
    if (steps == 0 && first.past == last.past) return at(first);
    const float chord = (at(first) + at(last)) / 2;
    const auto above = [&](int bin) { return value(bin) - chord; };
    const auto area_past_bin = [&](Place place) {
      return place.past * (above(place.bin) + at(place) - chord) / 2;
    };
    const float whole_steps =
        steps == 0 ? 0 : (above(first.bin) + above(last.bin)) / 2 + sum(steps - 1, [&](int i) {
                           return above(first.bin + 1 + i);
                         });
    const float area = whole_steps - area_past_bin(first) + area_past_bin(last);
    const float width = static_cast<float>(steps) + last.past - first.past;
    return step * (has_baseline ? area : area + chord * width);
  }

  template <class Value, class Sum>
  [[nodiscard]] CENTERBURST_TEAM_CODE float scatter(const Value& value, const Sum& sum) const {
    const int count = range.last.bin - range.first.bin + 1;
    const auto n = static_cast<float>(count);
    // The level may be far above the noise.
    const float level = value(range.first.bin);
    const auto y = [&](int i) { return value(range.first.bin + i) - level; };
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
