#pragma once

#include "kernels/flight_path.hpp"
#include "kernels/path_loader.hpp"

namespace centerburst::op {

/// Collects push-broom frames into lines. Ops before it act on each reading alone. In `frames`,
/// `along` counts frames or lines, and `across` rows.
struct Assemble : FlightPath {
  // Copies from the Flight in kernels/flight.hpp, which explains them.
  bool is_on_frames;
  bool is_deskewed;
  int margin;
  AxisTaps rows;
  ConstantView<std::uint32_t> line_flags;
  ConstantView<float> step_weights;
  FrameView frames;
  Load load = {};

  explicit Assemble(const Flight& flight)
      : FlightPath(flight),
        is_on_frames(flight.is_on_frames()),
        is_deskewed(flight.detector.is_deskewed),
        margin(flight.margin),
        rows{flight.interpolation, flight.row_knots},
        line_flags(flight.line_flags),
        step_weights(flight.step_weights),
        frames{{flight.detector.frame_axis, flight.detector.row_axis.value_or(-1)},
               {flight.longest_tap_travel() + 2 * skew + 5, spacing}} {}

  auto views() {
    return std::tuple_cat(path_views(), std::tie(rows.knots, line_flags, step_weights, frames));
  }
  /// Lines that follow the swath each have rows of their own, and so share nothing.
  [[nodiscard]] bool gains_by_shifting_first() const {
    return rows.knots.size > 0 && !follows_swath;
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE Point point(Index pixel) const {
    return point_at(frames.along.position(pixel), frames.across.position(pixel));
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE Between across(Point point, int sample, int samples,
                                                     Index frame) const {
    if (drift.size == 0) return {point.across, 0};
    return Between::on_detector(row(point, sample, samples, frame), frames.across.length);
  }

  /// They fit the band of `frames`.
  [[nodiscard]] CENTERBURST_TEAM_CODE FrameView::Range samples_read(Index frame,
                                                                    int samples) const {
    double least = travelled[frame];
    double most = least;
    CENTERBURST_KEEP_LOOP
    for (Index other = frame - margin - 1; other <= frame + margin + 1; ++other) {
      const double own = travelled[lesser<Index>(greater<Index>(other, 0), travelled.size - 1)];
      least = lesser(least, own), most = greater(most, own);
    }
    const auto [first_line, lines] = frames.wanted_along;
    const auto column = [&](double travel, Index line) {
      const double distance = travel - static_cast<double>(line) * spacing;
      return static_cast<Index>(lesser(greater(distance, 0.0), static_cast<double>(samples)));
    };
    const Index first = column(least - skew - 1, first_line + lines - 1);
    const Index end = column(most + skew + 2, first_line);
    return {is_reversed ? samples - end : first, end - first};
  }

  [[nodiscard]] CENTERBURST_INLINE const AxisTaps& taps_along() const { return in_time; }
  [[nodiscard]] CENTERBURST_TEAM_CODE const AxisTaps& taps_across() const { return rows; }
  [[nodiscard]] CENTERBURST_TEAM_CODE bool moves_samples_alike() const { return turns.size == 0; }

  [[nodiscard]] CENTERBURST_TEAM_CODE std::uint32_t flags(Point point) const {
    return line_flags.size > 0 ? line_flags[point.line] : 0;
  }
};

}  // namespace centerburst::op
