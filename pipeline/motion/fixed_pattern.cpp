#include "pipeline/motion/fixed_pattern.hpp"

#include <cmath>

#include "pipeline/motion/still_scene.hpp"
#include "pipeline/motion/tracker.hpp"

namespace centerburst {
namespace {

Image with_gaps_filled(Image image) {
  fill_gaps(image, NAN);
  return image;
}

}  // namespace

void drop_clipped(Image& frame) {
  const Image known = without_gaps(frame);
  for (const float extreme : {known.minCoeff(), known.maxCoeff()}) {
    if (20 * (frame == extreme).count() > frame.size())
      frame = (frame == extreme).select(NAN, frame);
  }
}

FixedPattern::FixedPattern(const PixelStatistics& statistics, bool is_scan) : is_scan_(is_scan) {
  const PixelStatistics::Values spread = statistics.spread();
  const Image is_alive = (spread > 0).select(Image::Ones(spread.rows(), spread.cols()), NAN);
  unit_gain_ = is_alive / static_cast<float>(spread.mean());
  // In a dark fringe a pixel sees little but noise, which must not be raised to the scene's level.
  standard_gain_ = is_scan ? is_alive / spread.max(spread.mean() / 4).cast<float>() : is_alive;
  mean_ = statistics.mean().cast<float>() * (is_scan ? 1.0F : 0.0F);
  mean_detail_ = without_gaps(Tracker::detail(with_gaps_filled(mean_ * unit_gain_)));
}

Image FixedPattern::detail_of(const Image& frame) const {
  if (!is_scan_) return StillScene::detail(with_gaps_filled(frame * unit_gain_));
  // With the mean taken off first, a gap in the frame is filled with the ground and not the
  // fringes.
  Image detail = Tracker::detail(with_gaps_filled((frame - mean_) * unit_gain_));
  // A dark frame has less of the pattern than the mean has, and a bright one more.
  if (const float power = mean_detail_.square().sum(); power > 0)
    detail -= mean_detail_ * ((without_gaps(detail) * mean_detail_).sum() / power);
  return detail;
}

Image FixedPattern::standardised(const Image& frame) const {
  return with_gaps_filled((frame - mean_) * standard_gain_);
}

}  // namespace centerburst
