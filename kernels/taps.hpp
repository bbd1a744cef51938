#pragma once

// Interpolation between frames, rows or columns. docs/motion.md has the formulas.

#include <span>

#include "centerburst/stages.hpp"
#include "kernels/views.hpp"

namespace centerburst {

/// How many taps a spline has on either side beyond the two of linear interpolation.
inline constexpr int tap_margin = 5;

constexpr int margin_of(InterpolationKind kind) {
  return kind == InterpolationKind::linear ? 0 : tap_margin;
}

/// A frame, row or column as the spline sees it.
struct alignas(16) Knot {
  /// The spline's second derivative here, as weights of the neighbours. The knot's own is in the
  /// middle, and there is a 0 at each end.
  Registers<float, 2 * tap_margin + 3> curvature;
  /// A sixth of the square of the step to the next knot.
  float bend;
  /// The neighbours that count.
  int before;
  int after;
};

// Each of these tables ends with a knot in the midst of even steps, and is empty for `linear`.

/// For a detector's rows or columns.
std::vector<Knot> knots_of_detector(InterpolationKind kind, Index length);
/// For frames at these positions, or at even steps if there are none. The first and the last frame
/// stand for those beyond the ends.
std::vector<Knot> knots_of_frames(InterpolationKind kind, std::span<const double> positions);

/// A position between `index` and the next. The share is NaN where there is no reading.
struct Between {
  Index index;
  double share;

  /// The outer half of an edge pixel has that pixel's value.
  CENTERBURST_INLINE static Between on_detector(double position, Index length) {
    const auto last = static_cast<double>(length - 1);
    if (position < -0.5 || position > last + 0.5) return {0, NAN};
    position = lesser(greater(position, 0.0), last);
    const auto index = static_cast<Index>(position);
    return {index, position - static_cast<double>(index)};
  }

  [[nodiscard]] CENTERBURST_INLINE bool is_lost() const { return !(share >= 0); }

  /// Linear. Leaves a neighbour without a share unread, and gives equal neighbours' value exactly.
  template <class Value>
  [[nodiscard]] CENTERBURST_TEAM_CODE Precise blend(const Value& value_at) const {
    const auto weight = static_cast<Plain>(share);
    if (!(weight >= 0)) return precise(weight);
    const Precise first = value_at(index);
    return weight == 0 ? first : first + weight * difference(value_at(index + 1), first);
  }
};

/// The weights of the readings around a position. Taps count from its index.
struct Taps {
  static constexpr int count = 2 * tap_margin + 2;

  /// From the tap -tap_margin on. That of tap 0 is what the others leave of 1, and is not used.
  Registers<float, count> weights = {};
  /// The taps that may be read. They stand for those beyond.
  int first = 0;
  int last = 0;

  /// Calls visit(tap, weight) for all but tap 0, in little code.
  template <class Visit>
  CENTERBURST_TEAM_CODE void each(const Visit& visit) const {
    // A copy, so that the weights themselves can stay in a GPU's registers.
    const Registers<float, count> own = weights;
    CENTERBURST_KEEP_LOOP
    for (int n = 0; n < count; ++n) {
      if (n != tap_margin) visit(nearest(n - tap_margin), own[n]);
    }
  }

  template <class Value>
  [[nodiscard]] CENTERBURST_TEAM_CODE Precise blend(const Value& value_at) const {
    return last - first == count - 1 ? weighted_sum(value_at) : blend_all(value_at);
  }

  /// The same without a branch.
  template <class Value>
  [[nodiscard]] CENTERBURST_TEAM_CODE Precise blend_all(const Value& value_at) const {
    return weighted_sum([&](int tap) CENTERBURST_INLINED { return value_at(nearest(tap)); });
  }

 private:
  [[nodiscard]] CENTERBURST_TEAM_CODE int nearest(int tap) const {
    return lesser(greater(tap, first), last);
  }

  /// Sums differences, so that equal readings give their value exactly.
  template <class Value>
  [[nodiscard]] CENTERBURST_TEAM_CODE Precise weighted_sum(const Value& value_at) const {
    const Precise centre = value_at(0);
    // Two sums, so that an addition need not wait for the one before.
    Registers<Plain, 2> sums{};
    unrolled<count>([&](int n) CENTERBURST_INLINED {
      if (n != tap_margin) sums[n % 2] += weights[n] * difference(value_at(n - tap_margin), centre);
    });
    return centre + (sums[0] + sums[1]);
  }
};

/// Gives the taps along one axis.
struct AxisTaps {
  InterpolationKind kind;
  ConstantView<Knot> knots;

  /// For a position that is not lost, on an axis of this length.
  [[nodiscard]] CENTERBURST_TEAM_CODE Taps around(Between place, Index length) const {
    Taps taps;
    if (place.share == 0) return taps;
    const auto s = static_cast<float>(place.share);
    Index first = 0;
    Index last = 1;
    if (knots.size > 0) {
      const Knot& even = knots[knots.size - 1];
      const Knot& start = knots[lesser<Index>(place.index, knots.size - 1)];
      const Knot& end = knots[lesser<Index>(place.index + 1, knots.size - 1)];
      taps.weights = curve(start, end, s);
      first = -greater(start.before, end.before - 1);
      last = greater(start.after, end.after + 1);
      if (kind == InterpolationKind::sinc && last - first == Taps::count - 1) {
        // The sinc knows only even steps, so it takes over what uneven ones change in the spline.
        const Weights even_curve = curve(even, even, s);
        const Weights sinc = windowed_sinc(s);
        unrolled<Taps::count>([&](int n) { taps.weights[n] += sinc[n] - even_curve[n]; });
        taps.weights[tap_margin + 1] -= s;
      }
    }
    taps.weights[tap_margin + 1] += s;
    taps.first = static_cast<int>(greater(first, -place.index));
    taps.last = static_cast<int>(lesser(last, length - 1 - place.index));
    return taps;
  }

 private:
  using Weights = Registers<float, Taps::count>;

  /// What the spline adds to a straight line.
  CENTERBURST_TEAM_CODE static Weights curve(const Knot& start, const Knot& end, float s) {
    const float sag = -start.bend * s * (1 - s);
    Weights weights;
    unrolled<Taps::count>([&](int n) {
      weights[n] = sag * (2 - s) * start.curvature[n + 1] + sag * (1 + s) * end.curvature[n];
    });
    return weights;
  }

  CENTERBURST_TEAM_CODE static Weights windowed_sinc(float s) {
    Weights weights;
    float sum = 0;
    unrolled<Taps::count>([&](int n) {
      const int tap = n - tap_margin;
      const float distance = static_cast<float>(tap) - s;
      const float parabola = 1 - distance * distance / ((tap_margin + 1) * (tap_margin + 1));
      // But for a factor that all taps share.
      const float sinc = tap == 0   ? 1 - s
                         : tap == 1 ? s
                                    : quick_quotient((tap % 2 == 0 ? -s : s) * (1 - s), distance);
      sum += weights[n] = sinc * (parabola * parabola * parabola);
    });
    const float scale = 1 / sum;
    unrolled<Taps::count>([&](int n) { weights[n] *= scale; });
    return weights;
  }
};

}  // namespace centerburst
