#pragma once

#include "tools/characterize/neighbourhood.hpp"
#include "tools/characterize/readings.hpp"

namespace centerburst::characterize {

/// How the pixels of one recording compare with their neighbours. A score is above 1 for a pixel
/// that is past the limit, and NaN where the test cannot be made.
struct PixelHealth {
  /// Constant or not finite in most sweeps.
  std::vector<bool> is_dead;
  /// Against the median neighbour, which serves where the light is even.
  PixelMap dimness;
  /// Against the dimmest neighbours, which spares the edges and lines of a scene.
  PixelMap lone_dimness;
  PixelMap noisiness;
  PixelMap blinking;
};

/// `kept_bytes` is what the caller holds meanwhile.
PixelHealth examine_pixels(Pass& pass, Index kept_bytes);

}  // namespace centerburst::characterize
