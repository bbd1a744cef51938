// Frames are compared by their curvature along the rows, lightly smoothed. The curvature drops
// uneven lighting and broad fringes; the smoothing drops noise, and widens the peak for
// interpolation.

#include "pipeline/motion/tracker.hpp"

#include <Eigen/LU>
#include <array>
#include <cmath>

#include "pipeline/fourier.hpp"

namespace centerburst {
namespace {

constexpr std::array<float, 9> curvature_taps{1, 4, 4, -4, -10, -4, 4, 4, 1};
/// After the smoothing, about this many pixels make one independent sample of the noise.
constexpr double pixels_per_sample = 10;
/// The peak is interpolated through the scores this far to each side.
constexpr Index fit_reach = 2;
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

Tracker::Tracker(BackendKind backend, Plane frame)
    : smoothing_rows_(frame.rows >= 2 * least_rows ? 4
                      : frame.rows >= least_rows   ? 2
                                                   : 0),
      size_{frame.rows - smoothing_rows_, frame.columns + 1 - std::ssize(curvature_taps)},
      reach_{smoothing_rows_ > 0 ? size_.rows / 4 : 0, size_.columns / 4},
      most_lag_{reach_.rows > 0 ? 2 * reach_.rows + fit_reach : 0, 2 * reach_.columns + fit_reach},
      products_(2 * most_lag_.rows + 1, 2 * most_lag_.columns + 1) {
  correlator_ = make_correlator(
      backend, Correlation::linear(size_, size_, {-most_lag_.rows, -most_lag_.columns},
                                   size_of_image(products_)));
}

void Tracker::extract_features(const Image& frame) {
  Image bends = Image::Zero(frame.rows(), size_.columns);
  for (Index tap = 0; tap < std::ssize(curvature_taps); ++tap)
    bends += curvature_taps[tap] * frame.middleCols(tap, size_.columns);
  for (Index rows = frame.rows() - 1; rows >= size_.rows; --rows) {
    for (Index row = 0; row < rows; ++row) bends.row(row) += bends.row(row + 1);
  }
  features_ = bends.topRows(size_.rows).isFinite().select(bends.topRows(size_.rows), 0);
  // The products of two frames must stay within float32, whatever the detector's unit.
  if (const float largest = features_.abs().maxCoeff(); largest > 0) features_ /= largest;
}

void Tracker::set_key(const Image& frame) {
  extract_features(frame);
  correlator_->set_reference({features_.data(), false});
  key_power_.assign(features_.square());
}

Plane Tracker::overlap(Plane lag) const {
  return {size_.rows - std::abs(lag.rows), size_.columns - std::abs(lag.columns)};
}

double Tracker::score(Plane lag) const {
  const Plane in_frame{std::max<Index>(lag.rows, 0), std::max<Index>(lag.columns, 0)};
  const Plane in_key{in_frame.rows - lag.rows, in_frame.columns - lag.columns};
  const double power =
      frame_power_.over(in_frame, overlap(lag)) * key_power_.over(in_key, overlap(lag));
  // Below this, the transforms' rounding would outweigh the products.
  if (power <= 1e-6 * frame_power_.over({0, 0}, size_) * key_power_.over({0, 0}, size_)) return 0;
  return products_(lag.rows + most_lag_.rows, lag.columns + most_lag_.columns) / std::sqrt(power);
}

Shift Tracker::find(const Image& frame, const Shift& near) {
  extract_features(frame);
  correlator_->run({features_.data(), false}, {products_.data(), false}, 1, {});
  frame_power_.assign(features_.square());

  const Plane first{std::llround(near[0]) - reach_.rows, std::llround(near[1]) - reach_.columns};
  Image scores = Image::NullaryExpr(
      2 * reach_.rows + 1, 2 * reach_.columns + 1, [&](Eigen::Index row, Eigen::Index column) {
        return static_cast<float>(score({first.rows + row, first.columns + column}));
      });
  Plane at{};
  const float highest = scores.maxCoeff(&at.rows, &at.columns);
  surroundings(scores, at, {fit_reach, fit_reach}) = -1;
  const Plane best{first.rows + at.rows, first.columns + at.columns};
  const bool has_rows = reach_.rows > 0;
  const Summit summit = climb(PeakScores::NullaryExpr([&](Eigen::Index row, Eigen::Index column) {
                                return score({has_rows ? best.rows + row - fit_reach : 0,
                                              best.columns + column - fit_reach});
                              }),
                              has_rows);
  if (!is_distinct(summit, highest - scores.maxCoeff(), overlap(best).area()))
    return Shift::Constant(NAN);
  return summit.offset + Shift(static_cast<double>(best.rows), static_cast<double>(best.columns));
}

}  // namespace centerburst
