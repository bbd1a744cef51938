#pragma once

#include "pipeline/motion/image.hpp"
#include "pipeline/motion/pose.hpp"

namespace centerburst {

inline constexpr int most_fit_steps = 8;
/// In pixels: a step after which the next would not matter, and the longest that can be trusted.
inline constexpr double settled_fit_step = 0.03;
inline constexpr double longest_fit_step = 0.75;
/// The direction with the least detail must have this share of the most, and no larger standard
/// error in pixels.
inline constexpr double least_detail_share = 0.03;
inline constexpr double largest_place_error = 0.2;

/// How a scan's frame may move. With few rows, only the first can be measured.
enum class Freedom { along_rows, shift_and_turn };

/// How well a view of the ground fits a frame, and what would improve it.
struct ViewFit {
  /// One step of Newton's method, which moves the view towards the frame.
  Pose correction;
  /// The correlation coefficient.
  double score = 0;
  /// Whether the two share detail in every direction, which noise does not, and enough
  /// of it to place the frame.
  bool is_conclusive = false;
  /// The standard errors of the turn in radians, and of the place in pixels.
  double angle_error = 0;
  double place_error = 0;
};

/// The view must be within about a pixel of the frame. `turned` is the angle by which it has been
/// turned since the frame before; where the frame says little, the correction takes that back.
ViewFit fit_view(const Image& frame, const Image& view, Freedom freedom, double turned);

/// Whether what the two have in common runs one way, which leaves the motion along it open. Each
/// column counts with its weight. A filter that varies from column to column would hide this.
bool share_only_stripes(const Image& frame, const Image& view, const Eigen::ArrayXf& weights);

}  // namespace centerburst
