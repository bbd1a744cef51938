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
struct Knot {
  /// The spline's second derivative here, as weights of the neighbours. The knot's own is in the
  /// middle, and there is a 0 at each end.
  Registers<float, 2 * tap_margin + 3> curvature;
  /// A sixth of the square of the step to the next knot.
  float bend;
  /// The neighbours that count.
  int before;
  int after;

  [[nodiscard]] CENTERBURST_TEAM_CODE float weight(int neighbour) const {
    return read_only(&curvature[neighbour + tap_margin + 1]);
  }
};

// Each of these tables ends with a knot in the midst of even steps, and is empty for `linear`.

/// For a detector's rows or columns.
std::vector<Knot> knots_of_detector(InterpolationKind kind, Index length);
/// For frames at these positions, or at even steps if there are none. The first and the last frame
/// stand for those beyond the ends.
std::vector<Knot> knots_of_frames(InterpolationKind kind, std::span<const double> positions);

/// The readings from which one value is made, and their weights. Taps count from `index`. `Real`
/// is Plain.
template <class Real>
class BasicTaps {
 public:
  /// Between `index` and the next. A share of NaN gives NaN.
  CENTERBURST_TEAM_CODE BasicTaps(Index from, double part)
      : index(from), share(static_cast<Real>(part)) {
    last = share > 0 ? 1 : 0;
  }

  /// Turns linear interpolation into the spline's, or the sinc's where that has all its taps.
  CENTERBURST_TEAM_CODE void bend(const Knot& start, const Knot& end, const Knot* even) {
    const auto s = static_cast<float>(share);
    start_ = &start;
    end_ = &end;
    start_factor_ = -start.bend * s * (1 - s) * (2 - s);
    end_factor_ = -start.bend * s * (1 - s) * (1 + s);
    first = -greater(start.before, end.before - 1);
    last = greater(start.after, end.after + 1);
    if (even == nullptr || last - first <= 2 * tap_margin) return;
    even_ = even;
    CENTERBURST_KEEP_LOOP
    for (int tap = first; tap <= last; ++tap) sinc_sum_ += windowed_sinc(tap);
  }

  /// Of any tap but 0, whose weight is what the others leave of 1.
  [[nodiscard]] CENTERBURST_TEAM_CODE Real weight(int tap) const {
    const Real linear = tap == 1 ? share : 0;
    if (start_ == nullptr) return linear;
    const float curve = start_factor_ * start_->weight(tap) + end_factor_ * end_->weight(tap - 1);
    if (even_ == nullptr) return linear + curve;
    // The sinc knows only even steps, so it takes over what uneven ones change in the spline.
    const auto s = static_cast<float>(share);
    const float even_curve = -even_->bend * s * (1 - s) *
                             ((2 - s) * even_->weight(tap) + (1 + s) * even_->weight(tap - 1));
    return windowed_sinc(tap) / sinc_sum_ + (curve - even_curve);
  }

  /// Sums differences, so that equal readings give their value exactly. Without a share it reads
  /// only one. `value_at` is asked for indices from 0 to `length` - 1.
  template <class Value>
  [[nodiscard]] CENTERBURST_TEAM_CODE Precise blend(Index length, const Value& value_at) const {
    if (!(share >= 0)) return precise(share);
    const Precise centre = value_at(index);
    Real sum = 0;
    CENTERBURST_KEEP_LOOP
    for (int tap = first; tap <= last; ++tap) {
      if (tap == 0) continue;
      const Index place = lesser(greater<Index>(index + tap, 0), length - 1);
      sum += weight(tap) * difference(value_at(place), centre);
    }
    return centre + sum;
  }

  Index index;
  Real share;
  int first = 0;
  int last;

 private:
  /// But for a factor that all taps share.
  [[nodiscard]] CENTERBURST_TEAM_CODE float windowed_sinc(int tap) const {
    const auto s = static_cast<float>(share);
    const float distance = static_cast<float>(tap) - s;
    const float parabola = 1 - distance * distance / ((tap_margin + 1) * (tap_margin + 1));
    const float sinc = tap == 0   ? 1 - s
                       : tap == 1 ? s
                                  : (tap % 2 == 0 ? -s : s) * (1 - s) / distance;
    return sinc * (parabola * parabola * parabola);
  }

  const Knot* start_ = nullptr;
  const Knot* end_ = nullptr;
  const Knot* even_ = nullptr;
  float start_factor_ = 0;
  float end_factor_ = 0;
  float sinc_sum_ = 0;
};

using Taps = BasicTaps<Plain>;

/// Gives the taps along one axis.
struct AxisTaps {
  InterpolationKind kind;
  ConstantView<Knot> knots;

  [[nodiscard]] CENTERBURST_TEAM_CODE Taps between(Index index, double share) const {
    Taps taps(index, share);
    if (knots.size == 0 || taps.last == 0) return taps;
    const Index even = knots.size - 1;
    taps.bend(knots[lesser(index, even)], knots[lesser(index + 1, even)],
              kind == InterpolationKind::sinc ? &knots[even] : nullptr);
    return taps;
  }

  /// The outer half of an edge pixel has that pixel's value, and what lies beyond is NaN.
  [[nodiscard]] CENTERBURST_TEAM_CODE Taps on_detector(double position, Index length) const {
    const auto last = static_cast<double>(length - 1);
    if (position < -0.5 || position > last + 0.5) return {0, NAN};
    position = lesser(greater(position, 0.0), last);
    const auto index = static_cast<Index>(position);
    return between(index, position - static_cast<double>(index));
  }
};

}  // namespace centerburst
