#include "pipeline/motion/fringe_filter.hpp"

#include <Eigen/Cholesky>

namespace centerburst {
namespace {

/// Of the first frame's variance.
constexpr float least_variance = 1e-3F;
/// White noise of this share of a column's variance is assumed, which keeps its filter mild.
constexpr float white_share = 0.02F;
/// The first frame counts as this much of a residual, and the mean is over so many.
constexpr float first_weight = 0.03F;
constexpr float most_residuals = 12;

}  // namespace

FringeFilter::FringeFilter(const Image& frame)
    : floor_(least_variance * finite_mean(frame.square(), 0) + 1e-20F),
      taps_(order(frame.cols()) + 1, frame.cols() - order(frame.cols())),
      weights_(frame.cols()) {
  covariances_.assign(taps_.cols(), Covariance::Zero(taps_.rows(), taps_.rows()));
  learn(frame);
  count_ = first_weight;
}

void FringeFilter::learn(const Image& residual) {
  const Index taps = taps_.rows();
  const Index columns = residual.cols();
  count_ = std::min(count_ + 1, most_residuals);
  // Row k has the sums of the products of each column with the k-th after it.
  Image products = Image::Zero(taps, columns);
  const Image known = without_gaps(residual);
  for (Index row = 0; row < known.rows(); ++row) {
    for (Index lag = 0; lag < taps; ++lag) {
      products.row(lag).head(columns - lag) +=
          known.row(row).head(columns - lag) * known.row(row).tail(columns - lag);
    }
  }
  const Eigen::ArrayXf counts = residual.isFinite().cast<float>().colwise().sum();
  for (Index first = 0; first < taps_.cols(); ++first) {
    Covariance& covariance = covariances_[first];
    if (const float count = counts.segment(first, taps).minCoeff(); count > 0) {
      const Covariance latest = Covariance::NullaryExpr(taps, taps, [&](Index i, Index j) {
        return products(std::abs(i - j), first + std::min(i, j)) / count;
      });
      covariance += (latest - covariance) / count_;
    }
    const float variance = covariance.diagonal().mean();
    Covariance assumed = covariance;
    assumed.diagonal().array() += white_share * variance + floor_;
    // The last row of the inverse of the Cholesky factor gives the error of the prediction.
    Covariance last = Covariance::Identity(taps, taps).col(taps - 1);
    assumed.llt().matrixU().solveInPlace(last.col(0));
    taps_.col(first) = last.col(0);
    weights_[first + taps / 2] = 1 / (variance + floor_);
  }
  weights_.head(taps / 2) = weights_[taps / 2];
  weights_.tail((taps - 1) / 2) = weights_[taps_.cols() - 1 + taps / 2];
}

Image FringeFilter::apply(const Image& image) const {
  Image filtered = Image::Zero(image.rows(), taps_.cols());
  for (Index row = 0; row < image.rows(); ++row) {
    for (Index tap = 0; tap < taps_.rows(); ++tap)
      filtered.row(row) += taps_.row(tap) * image.row(row).segment(tap, taps_.cols());
  }
  return filtered;
}

}  // namespace centerburst
