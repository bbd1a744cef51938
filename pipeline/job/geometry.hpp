#pragma once

#include "core/options.hpp"
#include "datasets/cube.hpp"

namespace centerburst {

/// A stored cube seen as pixels, each with an interferogram along the OPD axis.
struct Geometry {
  /// Checks `input.opd_axis` and the number of samples.
  Geometry(const CubeInfo& cube, const Options& input);

  /// The samples of a box of pixels, as a box of the cube.
  [[nodiscard]] Box samples_of(const Box& pixels) const {
    return pixels.with_whole_axis(opd_axis, samples);
  }
  /// Batch::interleave for a tile of that extent.
  [[nodiscard]] Index interleave(const Shape& extent) const {
    return volume({extent.begin() + opd_axis, extent.end()});
  }

  Index opd_axis;
  Index samples;
  Shape pixel_shape;
};

}  // namespace centerburst
