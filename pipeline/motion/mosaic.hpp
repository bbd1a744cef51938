#pragma once

#include "pipeline/motion/image.hpp"
#include "pipeline/motion/pose.hpp"

namespace centerburst {

/// The mean of the frames so far, laid over each other on the ground. A point has a new OPD in each
/// frame, so its fringes average out. Only the ground about the latest frame is kept. A pose takes
/// the ground into a frame, and may turn it by a few degrees.
class Mosaic {
 public:
  explicit Mosaic(Plane frame);

  /// Each column counts with its weight.
  void add(const Image& frame, const Pose& pose, const Eigen::ArrayXf& weights);
  /// What a frame would show. Ground that has not been seen is NaN.
  [[nodiscard]] Image view(const Pose& pose) const;

 private:
  void move_middle_near(Point ground);

  Plane frame_;
  /// On the ground, in whole pixels.
  Point middle_ = 0;
  Image mean_;
  Image weight_;
};

}  // namespace centerburst
