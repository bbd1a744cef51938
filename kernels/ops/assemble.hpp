#pragma once

#include "kernels/flight.hpp"
#include "kernels/frame_view.hpp"

namespace centerburst::op {

/// Collects push-broom frames into lines. Ops before it act on each reading alone. In `frames`,
/// `along` counts frames or lines, and `across` rows.
struct Assemble {
  // Copies from the Flight in kernels/flight.hpp, which explains them.
  /// The columns that the ground moves from one line to the next.
  double spacing;
  bool is_reversed;
  bool is_on_frames;
  bool is_deskewed;
  bool follows_swath;
  double furthest;
  /// Empty for an even path, and `drift` also if the rows stand still.
  ConstantView<double> travelled;
  ConstantView<double> drift;
  ConstantView<std::int32_t> entry;
  /// Empty for an uneven path.
  ConstantView<Flight::Wait> waits;
  FrameView frames;
  Load load = {};

  explicit Assemble(const Flight& flight)
      : spacing(flight.spacing),
        is_reversed(flight.is_reversed),
        is_on_frames(flight.is_on_frames()),
        is_deskewed(flight.detector.is_deskewed),
        follows_swath(flight.follows_swath),
        furthest(flight.furthest),
        travelled(flight.travelled),
        drift(flight.detector.row_axis ? ConstantView(flight.drift) : ConstantView<double>()),
        entry(flight.entry),
        waits(flight.waits),
        frames{{flight.detector.frame_axis, flight.detector.row_axis.value_or(-1)}} {}

  auto views() { return std::tie(travelled, drift, entry, waits, frames); }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel, const SampleRows& /*rows*/) const {
    load_along_path<Team>(*this, pixel);
  }

  struct Point {
    Index line;
    Index row;
  };

  [[nodiscard]] CENTERBURST_INLINE Point point(Index pixel) const {
    return {frames.along.position(pixel), frames.across.position(pixel)};
  }

  [[nodiscard]] CENTERBURST_INLINE Between along(Point point, int sample, int samples) const {
    if (travelled.size == 0) return {point.line + waits[sample].frames, waits[sample].share};
    const double distance = is_reversed ? samples - 1 - sample : sample;
    const double steps = distance / spacing;
    const double due = lesser(static_cast<double>(point.line) * spacing + distance, furthest);
    Index frame = entry[point.line + static_cast<Index>(steps)];
    while (travelled[frame] < due - Flight::snap) ++frame;
    if (travelled[frame] <= due + Flight::snap) return {frame, 0};
    return {frame - 1, (due - travelled[frame - 1]) / (travelled[frame] - travelled[frame - 1])};
  }

  [[nodiscard]] CENTERBURST_INLINE Between across(Point point, int /*sample*/, Index frame) const {
    if (drift.size == 0) return {point.row, 0};
    const double offset = drift[frame] - (follows_swath ? drift[entry[point.line]] : 0);
    return Between::on_detector(static_cast<double>(point.row) + offset, frames.across.length);
  }
};

}  // namespace centerburst::op
