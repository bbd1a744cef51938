#pragma once

#include "pipeline/motion/image.hpp"

namespace centerburst {

/// The mean and the spread of each pixel over time. In a scan each pixel sees the same ground as
/// its neighbours, so these show what is fixed to the detector: offsets, gains and the mean
/// fringes.
class PixelStatistics {
 public:
  using Values = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  explicit PixelStatistics(Plane frame)
      : count_(Values::Zero(frame.rows, frame.columns)), mean_(count_), squares_(count_) {}

  void add(const Image& frame) {
    const Values step = frame.isFinite().select(frame.cast<double>() - mean_, 0);
    count_ += frame.isFinite().cast<double>();
    mean_ += step / count_.max(1);
    squares_ += step.square() * (1 - 1 / count_.max(1));
  }

  [[nodiscard]] const Values& mean() const { return mean_; }
  [[nodiscard]] Values spread() const { return (squares_ / count_.max(1)).sqrt(); }

 private:
  Values count_;
  Values mean_;
  Values squares_;
};

/// Makes NaN of the highest and the lowest reading of a scan's frame, if a twentieth of it has
/// that. Such a patch lacks the fixed pattern, and its edge would outweigh the ground.
void drop_clipped(Image& frame);

/// Takes what is fixed to the detector out of frames. A pixel that is not finite or never changes
/// is filled in from its neighbours. A staring camera's fringes light a whole frame alike, and its
/// mean is the scene, so it keeps both.
class FixedPattern {
 public:
  FixedPattern(const PixelStatistics& statistics, bool is_scan);

  /// What a Tracker or a StillScene takes.
  [[nodiscard]] Image detail_of(const Image& frame) const;
  /// What a KeyFrame takes: in a scan, each pixel less its mean and over its spread.
  [[nodiscard]] Image standardised(const Image& frame) const;

 private:
  bool is_scan_;
  /// Brings readings to about 1, whatever their unit. Both gains are NaN for a dead pixel.
  Image unit_gain_;
  Image standard_gain_;
  Image mean_;
  Image mean_detail_;
};

}  // namespace centerburst
