#pragma once

#include <optional>

#include "pipeline/motion/lag_search.hpp"
#include "pipeline/motion/mosaic.hpp"

namespace centerburst {

/// What a staring camera sees, as the mean of some frames. Near the ZPD each material has a
/// brightness of its own in each frame, so an edge may fade or turn over, but it stays in place.
/// Frames are given as their detail().
class StillScene {
 public:
  /// The frame less its shading, lightly smoothed.
  static Image detail(const Image& frame);
  /// What `locate` needs for frames of this size.
  static LagSearch make_search(BackendKind backend, Plane frame);

  explicit StillScene(const Image& frame);

  void add(const Image& frame, Point place);
  /// Must be called again after `add`, or the search goes by the earlier frames.
  void aim(LagSearch& search) const;
  /// Whether nearly all edges of a frame at this place have the same bright side as the scene's.
  [[nodiscard]] bool has_contrast_of(const Image& frame, Point place) const;
  /// By how much the scene has moved since the first frame, if this one shows that.
  [[nodiscard]] std::optional<Point> locate(const Image& frame, LagSearch& search) const;

 private:
  struct Fix {
    Point place;
    /// The share of the frame that the scene explains there.
    double score;
  };

  [[nodiscard]] std::optional<Fix> refine(const Image& frame, Point place) const;

  Mosaic mean_;
};

}  // namespace centerburst
