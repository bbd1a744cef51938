#pragma once

#include "pipeline/motion/lag_search.hpp"

namespace centerburst {

/// In pixels, along the rows' axis and then the columns'.
using Shift = Eigen::Array2d;

/// Finds how far the scene has moved since one frame, by correlation alone. Release 0.1.0 measured
/// so, and `interpolation: linear` keeps its results. Serves one thread.
class KeyFrame {
 public:
  KeyFrame(BackendKind backend, Plane frame);

  /// Pixels that are not finite are left out, here and in `find`.
  void set(const Image& frame);
  /// Looks within reach of `near`, which must be within reach itself. NaN unless one shift fits
  /// clearly better than all others.
  [[nodiscard]] Shift find(const Image& frame, const Shift& near);

  [[nodiscard]] bool is_out_of_reach(const Shift& shift) const {
    return std::abs(shift[0]) > static_cast<double>(search_.reach().rows) ||
           std::abs(shift[1]) > static_cast<double>(search_.reach().columns);
  }

 private:
  Index row_sums_;
  LagSearch search_;
};

}  // namespace centerburst
