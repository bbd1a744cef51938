#include "kernels/taps.hpp"

#include <algorithm>
#include <array>

namespace centerburst {
namespace {

/// A step under this share of the mean of a knot's own two ends its spline, which would otherwise
/// amplify the noise of frames that lie close together.
constexpr double least_knot_step = 0.25;

/// From the natural spline through a knot and its neighbours. `step(i)` leads from neighbour i to
/// the next, and is 0 where there is none.
template <class Step>
Knot make_knot(const Step& step) {
  Knot knot{
      .curvature = {}, .bend = static_cast<float>(step(0) * step(0) / 6), .before = 0, .after = 0};
  const double least = least_knot_step * (step(-1) + step(0)) / 2;
  const auto counts = [&](int i) { return least > 0 && step(i) >= least; };
  if (!counts(-1) || !counts(0)) return knot;
  while (knot.before < tap_margin && counts(-knot.before - 1)) ++knot.before;
  while (knot.after < tap_margin && counts(knot.after)) ++knot.after;

  // The spline's tridiagonal system is symmetric, so the row of its inverse that belongs to this
  // knot is the answer to a unit here. It falls off by a ratio from each neighbour to the next.
  std::array<double, 2 * tap_margin + 1> row{};
  double* const inverse = &row[tap_margin];
  const auto diagonal = [&](int i) { return 2 * (step(i - 1) + step(i)); };
  for (int i = 1 - knot.before; i < 0; ++i)
    inverse[i] = -step(i) / (diagonal(i) + step(i - 1) * inverse[i - 1]);
  for (int i = knot.after - 1; i > 0; --i)
    inverse[i] = -step(i - 1) / (diagonal(i) + step(i) * inverse[i + 1]);
  inverse[0] = 6 / (diagonal(0) + step(-1) * inverse[-1] + step(0) * inverse[1]);
  for (int i = 1; i <= tap_margin; ++i) {
    inverse[i] *= inverse[i - 1];
    inverse[-i] *= inverse[1 - i];
  }
  const auto slope = [&](int i) {
    return i < -knot.before || i >= knot.after ? 0 : (inverse[i + 1] - inverse[i]) / step(i);
  };
  for (int i = -knot.before; i <= knot.after; ++i)
    knot.curvature[i + tap_margin + 1] = static_cast<float>(slope(i) - slope(i - 1));
  return knot;
}

template <class Step>
std::vector<Knot> make_knots(InterpolationKind kind, Index count, const Step& step) {
  std::vector<Knot> knots;
  if (kind == InterpolationKind::linear) return knots;
  knots.reserve(count + 1);
  for (Index own = 0; own < count; ++own)
    knots.push_back(make_knot([&](int i) { return step(own + i); }));
  knots.push_back(make_knot([](int /*i*/) { return 1.0; }));
  return knots;
}

}  // namespace

std::vector<Knot> knots_of_detector(InterpolationKind kind, Index length) {
  return make_knots(kind, length, [&](Index i) { return i >= 0 && i + 1 < length ? 1.0 : 0.0; });
}

std::vector<Knot> knots_of_frames(InterpolationKind kind, std::span<const double> positions) {
  return make_knots(kind, std::ssize(positions), [&](Index i) {
    const Index inside = std::clamp<Index>(i, 0, std::ssize(positions) - 2);
    return positions[inside + 1] - positions[inside];
  });
}

}  // namespace centerburst
