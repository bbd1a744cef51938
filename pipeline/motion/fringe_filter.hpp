#pragma once

#include <vector>

#include "pipeline/motion/image.hpp"

namespace centerburst {

/// Takes out what the frames have and the ground has not: the fringes by which materials differ.
/// They are strong about the ZPD and have few frequencies. So each column gets a filter that takes
/// off what its neighbours predict of them, and divides by the spread of the rest.
class FringeFilter {
 public:
  /// Until it learns better, all of this frame is taken for fringes.
  explicit FringeFilter(const Image& frame);

  /// From what a frame has beyond the ground. Older frames count less and less.
  void learn(const Image& residual);
  /// The result is shorter by order(), at the start of each row.
  [[nodiscard]] Image apply(const Image& image) const;
  /// For each column, one over the variance of its fringes and noise.
  [[nodiscard]] const Eigen::ArrayXf& weights() const { return weights_; }

  [[nodiscard]] bool is_new() const { return count_ < 4; }

  static Index order(Index columns) { return std::min(most_order, columns / 6); }

 private:
  static constexpr Index most_order = 8;
  using Covariance = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor,
                                   most_order + 1, most_order + 1>;

  /// No column is trusted to a smaller variance.
  float floor_;
  /// The residuals in the running mean.
  float count_ = 0;
  /// Of each run of order() + 1 columns.
  std::vector<Covariance> covariances_;
  /// A row for each tap.
  Image taps_;
  Eigen::ArrayXf weights_;
};

}  // namespace centerburst
