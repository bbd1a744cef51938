#pragma once

#include "kernels/path_loader.hpp"

namespace centerburst::op {

/// Takes each sample from where a staring camera's scene had moved to. Ops before it act on each
/// reading alone. In `frames`, `along` counts the image's rows, and `across` its columns.
struct Steady {
  /// [sweep][sample][rows, columns]
  ConstantView<double> offsets;
  Index sweep_stride;
  ConstantView<std::uint32_t> sweep_flags;
  AxisTaps rows;
  AxisTaps columns;
  FrameView frames;
  Load load = {};

  auto views() { return std::tie(offsets, sweep_flags, rows.knots, columns.knots, frames); }
  [[nodiscard]] bool gains_by_shifting_first() const { return columns.knots.size > 0; }

  struct Point {
    double row;
    Index across;
    const double* offsets;
    std::uint32_t flags;
  };

  [[nodiscard]] CENTERBURST_TEAM_CODE Point point(Index pixel) const {
    const Index sweep = frames.sweeps.position(pixel);
    return {static_cast<double>(frames.along.position(pixel)), frames.across.position(pixel),
            offsets.data + sweep * sweep_stride, sweep_flags[sweep]};
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE Between along(Point point, Index sample,
                                                    int /*samples*/) const {
    return Between::on_detector(point.row + point.offsets[2 * sample], frames.along.length);
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE Between across(Point point, Index sample, int /*samples*/,
                                                     Index /*row*/) const {
    return Between::on_detector(static_cast<double>(point.across) + point.offsets[2 * sample + 1],
                                frames.across.length);
  }

  CENTERBURST_TEAM_CODE static FrameView::Range samples_read(Index /*row*/, int samples) {
    return {0, samples};
  }

  [[nodiscard]] CENTERBURST_INLINE const AxisTaps& taps_along() const { return rows; }
  [[nodiscard]] CENTERBURST_TEAM_CODE const AxisTaps& taps_across() const { return columns; }
  CENTERBURST_TEAM_CODE static bool moves_samples_alike() { return false; }

  [[nodiscard]] CENTERBURST_TEAM_CODE static std::uint32_t flags(Point point) {
    return point.flags;
  }
};

}  // namespace centerburst::op
