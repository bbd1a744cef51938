#include "tools/characterize/fringe_phase.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <queue>

#include "pipeline/checks/median.hpp"
#include "tools/characterize/trace.hpp"

namespace centerburst::characterize {
namespace {

/// The fringes' amplitude and phase at each pixel.
using Phasors = Eigen::ArrayXXcd;

/// Each row's positive frequencies near `frequency`.
Phasors analytic_rows(const Field& frame, double frequency) {
  const Index length = power_of_two_from(2 * frame.cols());
  // The band lets the fringes' spacing vary, and leaves out shading and the second harmonic.
  const Eigen::ArrayXd cycles =
      Eigen::ArrayXd::LinSpaced(length, 0, static_cast<double>(length - 1)) /
      static_cast<double>(length);
  const Eigen::ArrayXd band =
      (cycles < 0.5).select((2.5 - 3.7 * (cycles / frequency - 1.05).abs()).max(0).min(1), 0);
  const Eigen::ArrayXd even = Eigen::ArrayXd::Ones(frame.cols());
  Transforms transforms;
  Phasors phasors(frame.rows(), frame.cols());
  for (Index row = 0; row < frame.rows(); ++row) {
    const Samples fringes =
        without_drift(frame.row(row).transpose().cast<std::complex<double>>(), even);
    const Samples passed = (transforms(fringes, length) * band).conjugate();
    phasors.row(row) = transforms(passed, length).head(frame.cols()).conjugate().transpose();
  }
  return phasors;
}

/// Smooths each row with a two-sided exponential that falls to 1/e in `reach` columns.
Phasors smoothed_rows(Phasors phasors, double reach) {
  const double kept = std::exp(-1 / reach);
  Phasors backward = phasors;
  const Phasors own = phasors;
  for (Index ahead = 1, behind = own.cols() - 2; behind >= 0; ++ahead, --behind) {
    phasors.col(ahead) += kept * phasors.col(ahead - 1);
    backward.col(behind) += kept * backward.col(behind + 1);
  }
  return phasors + backward - own;
}

Phasors smoothed_phasors(const Phasors& phasors, double rows, double columns) {
  return smoothed_rows(smoothed_rows(phasors, columns).transpose(), rows).transpose();
}

/// A phase that is the same in all rows, summed up from the mean steps between the columns.
Field phase_of_columns(const Phasors& phasors, double reach) {
  const Index steps = phasors.cols() - 1;
  const Phasors turns = smoothed_rows(
      (phasors.rightCols(steps) * phasors.leftCols(steps).conjugate()).colwise().sum(), reach);
  Field phase = Field::Zero(phasors.rows(), phasors.cols());
  for (Index step = 0; step < steps; ++step)
    phase.col(step + 1) = phase.col(step) + std::arg(turns(0, step));
  return phase;
}

/// Goes from the strongest pixel to ever weaker neighbours, so that errors stay in the dark.
Field unwrapped(const Phasors& phasors) {
  const Field strength = phasors.abs2();
  Field phase = Field::Constant(phasors.rows(), phasors.cols(), std::nan(""));
  std::priority_queue<std::pair<double, Index>> border;
  const auto reach = [&](Index pixel, double near) {
    if (!std::isnan(phase(pixel))) return;
    phase(pixel) = near + std::remainder(std::arg(phasors(pixel)) - near, 2 * std::numbers::pi);
    border.emplace(strength(pixel), pixel);
  };
  reach(std::max_element(strength.data(), strength.data() + strength.size()) - strength.data(), 0);
  const Index rows = phase.rows();
  while (!border.empty()) {
    const Index pixel = border.top().second;
    border.pop();
    if (pixel % rows > 0) reach(pixel - 1, phase(pixel));
    if (pixel % rows < rows - 1) reach(pixel + 1, phase(pixel));
    if (pixel >= rows) reach(pixel - rows, phase(pixel));
    if (pixel + rows < phase.size()) reach(pixel + rows, phase(pixel));
  }
  return phase;
}

}  // namespace

Field without_extremes(const Field& frame) {
  std::vector<double> finite;
  std::copy_if(frame.data(), frame.data() + frame.size(), std::back_inserter(finite),
               [](double value) { return std::isfinite(value); });
  if (finite.empty()) return Field::Zero(frame.rows(), frame.cols());
  return frame.isFinite()
      .select(frame, median_of(finite))
      .max(quantile_of(finite, 0.02))
      .min(quantile_of(finite, 0.97));
}

Field without_flat_runs(const Field& frame, double frequency) {
  // Over a quarter of a fringe, even a crest changes by a fifth of what a flank does.
  const Index length = std::max<Index>(4, std::lround(0.25 / frequency) + 1);
  const Field finite = frame.isFinite().select(frame, 0);
  Field ranges(frame.rows(), frame.cols() - length + 1);
  for (Index first = 0; first < ranges.cols(); ++first) {
    const auto run = finite.middleCols(first, length);
    ranges.col(first) = run.rowwise().maxCoeff() - run.rowwise().minCoeff();
  }
  const double least = 0.06 * field_quantile(ranges, 0.5);
  Field lit = frame;
  for (Index first = 0; first < ranges.cols(); ++first) {
    for (Index row = 0; row < ranges.rows(); ++row) {
      if (ranges(row, first) < least) lit.row(row).segment(first, length) = std::nan("");
    }
  }
  return lit;
}

Carrier find_carrier(const Field& frame, double lowest) {
  constexpr Index most_rows = 64;
  const Index length = power_of_two_from(2 * frame.cols());
  const Eigen::ArrayXd window =
      Eigen::ArrayXd::LinSpaced(frame.cols(), 0, std::numbers::pi).sin().max(0);
  Transforms transforms;
  Eigen::ArrayXd power = Eigen::ArrayXd::Zero(length);
  for (Index row = 0; row < frame.rows(); row += 1 + frame.rows() / most_rows) {
    const Samples readings = frame.row(row).transpose().cast<std::complex<double>>();
    power += transforms(without_drift(readings, window) * window, length).abs2();
  }
  const auto first = static_cast<Index>(lowest * static_cast<double>(length));
  Index peak = 0;
  const double highest = power.segment(first, length / 2 + 1 - first).maxCoeff(&peak);
  peak += first;
  // Unevenly spaced fringes have a broad band, whose peak may lie at one end.
  double sum = 0;
  double moment = 0;
  for (Index bin = std::max(first, peak / 2); bin <= std::min(length / 2, 7 * peak / 4); ++bin) {
    if (power[bin] < highest / 5) continue;
    sum += power[bin];
    moment += power[bin] * static_cast<double>(bin);
  }
  return {sum > 0 ? moment / sum / static_cast<double>(length) : lowest, sum};
}

Field rough_phase(const Field& frame, double frequency) {
  constexpr double row_reach = 1.5;
  const double column_reach = std::max(3.0, 0.3 / frequency);
  const Phasors fringes = analytic_rows(frame, frequency);
  Field phase = Field::Zero(frame.rows(), frame.cols());
  Phasors rest = fringes;
  // Smoothing would wipe out steep fringes, so their spacing and tilt are taken out first. The
  // second round mends what noise did to the first.
  for (int round = 0; round < 2; ++round) {
    phase += phase_of_columns(rest, column_reach) +
             phase_of_columns(rest.transpose(), row_reach).transpose();
    rest = smoothed_phasors(
        fringes * phase.unaryExpr([](double angle) { return std::polar(1.0, -angle); }), row_reach,
        column_reach);
  }
  return phase + unwrapped(rest);
}

}  // namespace centerburst::characterize
