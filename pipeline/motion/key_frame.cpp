// Frames are compared by their curvature along the rows, lightly smoothed. The curvature drops
// uneven lighting and broad fringes; the smoothing drops noise, and widens the peak for
// interpolation.

#include "pipeline/motion/key_frame.hpp"

#include <Eigen/LU>
#include <array>
#include <cmath>

#include "pipeline/motion/frames.hpp"

namespace centerburst {
namespace {

constexpr std::array<float, 9> curvature_taps{1, 4, 4, -4, -10, -4, 4, 4, 1};
/// After the smoothing, about this many pixels make one independent sample of the noise.
constexpr double pixels_per_sample = 10;
/// The peak is interpolated through the scores this far to each side.
constexpr Index fit_reach = LagSearch::peak_reach;
constexpr Index fit_points = 2 * fit_reach + 1;

using PeakScores = Eigen::Matrix<double, fit_points, fit_points>;

/// The weights that give the value, slope and curvature at x of the polynomial through the points.
Eigen::Matrix<double, 3, fit_points> polynomial_weights(double x) {
  static const PeakScores to_coefficients =
      PeakScores(PeakScores::NullaryExpr([](Eigen::Index point, Eigen::Index power) {
        return std::pow(static_cast<double>(point - fit_reach), static_cast<double>(power));
      })).inverse();
  const Eigen::Matrix<double, 3, fit_points> powers{{1, x, x * x, x * x * x, x * x * x * x},
                                                    {0, 1, 2 * x, 3 * x * x, 4 * x * x * x},
                                                    {0, 0, 2, 6 * x, 12 * x * x}};
  return powers * to_coefficients;
}

struct Summit {
  Shift offset = Shift::Zero();
  double height = 0;
  /// How far the score falls within a pixel, in the gentlest direction and in the steepest.
  double least_drop = 0;
  double most_drop = 0;
};

/// Newton's method on the polynomial through the scores.
Summit climb(const PeakScores& scores, bool has_rows) {
  Summit summit;
  for (int step = 0; step < 6; ++step) {
    const Eigen::Matrix3d at = polynomial_weights(summit.offset[0]) * scores *
                               polynomial_weights(summit.offset[1]).transpose();
    const Eigen::Matrix2d bend{{-at(has_rows ? 2 : 0, has_rows ? 0 : 2), -at(1, 1)},
                               {-at(1, 1), -at(0, 2)}};
    summit.offset += (bend.inverse() * Eigen::Vector2d(has_rows ? at(1, 0) : 0, at(0, 1))).array();
    if (!has_rows) summit.offset[0] = 0;
    summit.height = at(0, 0);
    const double spread = std::hypot(bend(0, 0) - bend(1, 1), 2 * bend(0, 1));
    summit.least_drop = (bend.trace() - spread) / 4;
    summit.most_drop = (bend.trace() + spread) / 4;
  }
  return summit;
}

/// Whether noise, smooth shading, stripes or a repeating pattern could not have made this peak.
/// `lead` is by how much its best whole lag beats those that lie further off.
bool is_distinct(const Summit& summit, double lead, Index pixels) {
  const double root_samples = std::sqrt(static_cast<double>(pixels) / pixels_per_sample);
  const double height = std::min(summit.height, 1 - 1e-9);
  const double margin = 2 * (1 - height) / root_samples + 1e-4 + summit.most_drop / 50;
  return (summit.offset.abs() <= 1).all() && std::atanh(height) * root_samples > 6 &&
         summit.least_drop > margin && lead > 3 * margin;
}

}  // namespace

KeyFrame::KeyFrame(BackendKind backend, Plane frame)
    : row_sums_(frame.rows >= 2 * Frames::least_rows ? 4
                : frame.rows >= Frames::least_rows   ? 2
                                                     : 0),
      search_(backend, {frame.rows - row_sums_, frame.columns + 1 - std::ssize(curvature_taps)},
              row_sums_ > 0) {}

void KeyFrame::set(const Image& frame) {
  search_.set_key(filter(frame, curvature_taps, row_sums_));
}

Shift KeyFrame::find(const Image& frame, const Shift& near) {
  search_.compare(filter(frame, curvature_taps, row_sums_));
  const Plane middle{std::llround(near[0]), std::llround(near[1])};
  const Plane reach = search_.reach();
  Image scores = search_.scores_around(middle);
  Plane at{};
  const float highest = scores.maxCoeff(&at.rows, &at.columns);
  surroundings(scores, at, {fit_reach, fit_reach}) = -1;
  const Plane best{middle.rows - reach.rows + at.rows, middle.columns - reach.columns + at.columns};
  const bool has_rows = reach.rows > 0;
  const Summit summit = climb(PeakScores::NullaryExpr([&](Eigen::Index row, Eigen::Index column) {
                                return search_.score({has_rows ? best.rows + row - fit_reach : 0,
                                                      best.columns + column - fit_reach});
                              }),
                              has_rows);
  if (!is_distinct(summit, highest - scores.maxCoeff(), search_.overlap(best).area()))
    return Shift::Constant(NAN);
  return summit.offset + Shift(static_cast<double>(best.rows), static_cast<double>(best.columns));
}

}  // namespace centerburst
