#pragma once

#include "kernels/frame_view.hpp"

namespace centerburst::op {

/// Takes each sample from where a staring camera's scene had moved to. Ops before it act on each
/// reading alone. In `frames`, `along` counts the image's rows, and `across` its columns.
struct Steady {
  /// [sweep][sample][rows, columns]
  ConstantView<double> offsets;
  Index sweep_stride;
  FrameView frames;
  Load load = {};

  auto views() { return std::tie(offsets, frames); }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel, const SampleRows& /*rows*/) const {
    load_along_path<Team>(*this, pixel);
  }

  struct Point {
    double row;
    double column;
    const double* offsets;
  };

  [[nodiscard]] CENTERBURST_INLINE Point point(Index pixel) const {
    return {static_cast<double>(frames.along.position(pixel)),
            static_cast<double>(frames.across.position(pixel)),
            offsets.data + frames.sweeps.position(pixel) * sweep_stride};
  }

  [[nodiscard]] CENTERBURST_INLINE Between along(Point point, Index sample, int /*samples*/) const {
    return Between::on_detector(point.row + point.offsets[2 * sample], frames.along.length);
  }

  [[nodiscard]] CENTERBURST_INLINE Between across(Point point, Index sample, Index /*row*/) const {
    return Between::on_detector(point.column + point.offsets[2 * sample + 1], frames.across.length);
  }
};

}  // namespace centerburst::op
