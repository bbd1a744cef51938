#pragma once

#include <optional>

#include "pipeline/motion/fringe_filter.hpp"
#include "pipeline/motion/lag_search.hpp"
#include "pipeline/motion/mosaic.hpp"
#include "pipeline/motion/view_fit.hpp"

namespace centerburst {

/// How the scene has moved over the detector since an earlier frame.
struct Link {
  Index from;
  Pose motion;
  /// The standard errors of its turn and of its shift.
  double angle_error = 0;
  double place_error = 0;
};

/// Frames whose places on the ground are known relative to each other. They are given as their
/// detail(), with their numbers.
class Tracker {
 public:
  /// Fewer frames in a row may have fitted by chance.
  static constexpr Index least_links = 6;

  /// Where a frame lies on the ground of the track's first.
  struct Fix {
    Pose pose;
    ViewFit fit;
  };

  /// The gradient along the rows, smoothed. It drops shading, and what is alike along a row.
  static Image detail(const Image& frame);
  /// What `locate` needs for frames of this size.
  static LagSearch make_search(BackendKind backend, Plane frame);

  Tracker(Index number, const Image& frame, Freedom freedom);
  /// Begins again with what has been learnt of the fringes.
  [[nodiscard]] Tracker restarted(Index number, const Image& frame) const;

  /// Where the frame would lie at the latest speed.
  [[nodiscard]] Pose extrapolate(Index number) const;
  /// Looks within a quarter of the frame of `expected`.
  [[nodiscard]] std::optional<Fix> locate(const Image& frame, const Pose& expected,
                                          LagSearch& search) const;
  /// Links the frame to the one that was added before it.
  Link add(Index number, const Image& frame, const Fix& fix);

  /// Reaches 1 when the track is long enough to have shown the fringes.
  [[nodiscard]] double maturity() const;

 private:
  Tracker(Index number, const Image& frame, Freedom freedom, FringeFilter fringes);
  [[nodiscard]] std::optional<Fix> refine(const Image& frame, const Image& filtered,
                                          Pose pose) const;

  Freedom freedom_;
  FringeFilter fringes_;
  Mosaic ground_;
  Index links_ = 0;
  Index latest_;
  Pose latest_pose_;
  /// The frames in the mosaic, and the place of the last.
  Index added_ = 0;
  Point added_place_ = 0;
  /// Running means.
  Point speed_ = 0;
  double usual_score_ = 0;
};

}  // namespace centerburst
