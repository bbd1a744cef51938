#pragma once

#include "pipeline/motion/image.hpp"
#include "pipeline/motion/pose.hpp"

namespace centerburst {

/// How a frame may move: in a scan with few rows, in a staring camera, and in any other scan.
enum class Freedom { along_rows, shift, shift_and_turn };

/// How well a view of the ground fits a frame, and what would improve it.
struct ViewFit {
  /// One step of Newton's method, which moves the view towards the frame.
  Pose correction;
  /// The correlation coefficient.
  double score = 0;
  /// Whether the two share detail in every direction, which noise does not, and enough
  /// of it to place the frame.
  bool is_conclusive = false;
  /// The standard error of the turn, in radians.
  double angle_error = 0;
};

/// The view must be within about a pixel of the frame. `turned` is the angle by which it has been
/// turned since the frame before; where the frame says little, the correction takes that back.
ViewFit fit_view(const Image& frame, const Image& view, Freedom freedom, double turned);

/// Whether what the two have in common runs one way, which leaves the motion along it open. Each
/// column counts with its weight. A filter that varies from column to column would hide this.
bool share_only_stripes(const Image& frame, const Image& view, const Eigen::ArrayXf& weights);

}  // namespace centerburst
