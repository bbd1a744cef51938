#pragma once

#include <vector>

#include "datasets/cube.hpp"
#include "pipeline/motion/image.hpp"

namespace centerburst {

struct BandImage {
  Image image;
  /// The coordinates of the first and last band in it. Empty if the array is an image already.
  std::vector<double> band;
};

/// The mean of the finite values over some bands of a cube's last axis. `band` is one coordinate,
/// for the nearest band, or the two ends of a range, or empty for all.
BandImage read_band_image(const CubeReader& cube, const std::vector<double>& band);

}  // namespace centerburst
