#include "tools/characterize/optics_fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>

#include "pipeline/checks/median.hpp"

namespace centerburst::characterize {

OpticsFit::OpticsFit(const Signal& signal) {
  for (const Index axis : signal.image_axes()) {
    std::vector<double>& along = coordinates_.emplace_back();
    for (Shape point(signal.pixels.size(), 0); point[axis] < signal.pixels[axis]; ++point[axis]) {
      // A binned pixel lies in the middle of its block.
      const Box block = trace_back(signal.gathers, Box::at(point));
      along.push_back(static_cast<double>(2 * block.start[axis] + block.extent[axis] - 1) / 2);
    }
    middle_.push_back((along.front() + along.back()) / 2);
    radius_ = std::max(radius_, middle_.back());
  }
  for (std::size_t axis = 0; axis < coordinates_.size(); ++axis) {
    for (double& coordinate : coordinates_[axis])
      coordinate = (coordinate - middle_[axis]) / radius_;
  }
}

std::optional<OpticsFit> OpticsFit::of(const LineMap& measured, const Signal& signal) {
  constexpr int rounds = 8;
  constexpr double outlier_deviations = 5;
  OpticsFit fit(signal);
  // At first all pixels count that have a scale.
  PixelMap residuals = measured.scales;
  double limit = std::numeric_limits<double>::infinity();
  for (int round = 0; round < rounds; ++round) {
    if (!fit.solve(measured, residuals, limit)) return {};
    residuals = fit.residuals(measured);
    for (double& residual : residuals) residual = std::abs(residual);
    limit = outlier_deviations * std::max(1.4826 * median_of(numbers_in(residuals)), 1.0);
  }
  Index freedom = -fit.coefficients_.size();
  for (const double residual : numbers_in(residuals)) {
    if (residual > limit) {
      ++fit.outliers_;
    } else {
      fit.chi_square_ += residual * residual;
      ++freedom;
    }
  }
  fit.chi_square_ /= static_cast<double>(std::max<Index>(freedom, 1));
  fit.errors_ *= std::sqrt(std::max(fit.chi_square_, 1.0));
  return fit;
}

Eigen::VectorXd OpticsFit::terms_at(Index pixel) const {
  Eigen::VectorXd terms = Eigen::VectorXd::Ones(std::ssize(coordinates_) + 2);
  Index count = 1;
  double square = 0;
  for (Index axis = std::ssize(coordinates_) - 1; axis >= 0; --axis) {
    const std::vector<double>& along = coordinates_[axis];
    if (along.size() == 1) continue;
    terms[count] = along[pixel % std::ssize(along)];
    square += std::pow(terms[count++], 2);
    pixel /= std::ssize(along);
  }
  terms[count] = square;
  return terms.head(count + 1);
}

bool OpticsFit::solve(const LineMap& measured, const PixelMap& residuals, double limit) {
  // With fewer to spare, a bad fit would not show.
  constexpr Index least_freedom = 5;
  const Index unknowns = terms_at(0).size();
  Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(unknowns, unknowns);
  Eigen::VectorXd right = Eigen::VectorXd::Zero(unknowns);
  Index count = 0;
  for (Index pixel = 0; pixel < std::ssize(residuals); ++pixel) {
    if (!(residuals[pixel] <= limit)) continue;
    const double scale = measured.scales[pixel];
    const double weight = std::pow(std::pow(scale, 3) / (2 * measured.uncertainties[pixel]), 2);
    const Eigen::VectorXd terms = terms_at(pixel);
    normal += weight * terms * terms.transpose();
    right += weight * (1 / (scale * scale) - 1) * terms;
    ++count;
  }
  const Eigen::LLT<Eigen::MatrixXd> factors(normal);
  if (count < unknowns + least_freedom || factors.info() != Eigen::Success ||
      factors.rcond() < 1e-12)
    return false;
  coefficients_ = factors.solve(right);
  errors_ = factors.matrixU().solve(Eigen::MatrixXd::Identity(unknowns, unknowns));
  return true;
}

PixelMap OpticsFit::residuals(const LineMap& measured) const {
  PixelMap map = measured.scales;
  for (Index pixel = 0; pixel < std::ssize(map); ++pixel)
    map[pixel] = (map[pixel] - scale_at(pixel).value) / measured.uncertainties[pixel];
  return map;
}

Estimate OpticsFit::scale_at(Index pixel) const {
  const Eigen::VectorXd terms = terms_at(pixel);
  const double scale = 1 / std::sqrt(1 + terms.dot(coefficients_));
  return {scale, std::pow(scale, 3) / 2 * (errors_.transpose() * terms).norm()};
}

Eigen::VectorXd OpticsFit::optics_for(const Eigen::VectorXd& coefficients) const {
  const Index axes = std::ssize(coordinates_);
  const double bend = coefficients[coefficients.size() - 1];
  Eigen::VectorXd optics(axes + 2);
  double vertex = 1 + coefficients[0];
  for (Index axis = axes - 1, term = 1; axis >= 0; --axis) {
    const double offset = coordinates_[axis].size() > 1 ? -coefficients[term++] / (2 * bend) : 0;
    optics[axis] = middle_[axis] + radius_ * offset;
    vertex -= bend * offset * offset;
  }
  optics[axes] = radius_ * std::sqrt(vertex / bend);
  optics[axes + 1] = 1 / std::sqrt(vertex);
  return optics;
}

std::optional<Optics> OpticsFit::optics() const {
  constexpr double least_bend_in_errors = 10;
  const Index last = coefficients_.size() - 1;
  if (coefficients_[last] < least_bend_in_errors * errors_.row(last).norm()) return {};
  const Eigen::VectorXd values = optics_for(coefficients_);
  Eigen::ArrayXd variances = Eigen::ArrayXd::Zero(values.size());
  for (Index column = 0; column <= last; ++column)
    variances += (optics_for(coefficients_ + errors_.col(column)) - values).array().square();
  if (!variances.allFinite()) return {};
  const auto estimate = [&](Index i) { return Estimate{values[i], std::sqrt(variances[i])}; };
  const Index axes = std::ssize(coordinates_);
  Optics optics{{}, estimate(axes), estimate(axes + 1)};
  for (Index axis = 0; axis < axes; ++axis) optics.optical_axis.push_back(estimate(axis));
  return optics;
}

}  // namespace centerburst::characterize
