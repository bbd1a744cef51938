#pragma once

#include <memory>

#include "pipeline/motion/image.hpp"

namespace centerburst {

/// In pixels, along the rows' axis and then the columns'.
using Shift = Eigen::Array2d;

/// Finds how far the scene in a frame has moved since a key frame. Serves one thread.
class Tracker {
 public:
  static constexpr Index least_columns = 20;
  /// With fewer rows, the scene is taken to move along them only.
  static constexpr Index least_rows = 8;

  Tracker(BackendKind backend, Plane frame);

  /// Pixels that are not finite are left out, here and in `find`.
  void set_key(const Image& frame);
  /// Looks within reach() of `near`, which lies within reach() of 0. NaN unless one shift fits
  /// clearly better than all others.
  [[nodiscard]] Shift find(const Image& frame, const Shift& near);

  /// A quarter of the frame.
  [[nodiscard]] Shift reach() const {
    return {static_cast<double>(reach_.rows), static_cast<double>(reach_.columns)};
  }

 private:
  void extract_features(const Image& frame);
  [[nodiscard]] Plane overlap(Plane lag) const;
  /// The correlation coefficient of the two frames' features where they overlap.
  [[nodiscard]] double score(Plane lag) const;

  Index smoothing_rows_;
  Plane size_;
  Plane reach_;
  Plane most_lag_;
  std::unique_ptr<Correlator> correlator_;
  Image features_;
  Image products_;
  AreaSums key_power_;
  AreaSums frame_power_;
};

}  // namespace centerburst
