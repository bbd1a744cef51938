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
  int margin;
  double furthest;
  double skew;
  double longest_lever;
  AxisTaps in_time;
  AxisTaps rows;
  /// Empty for an even path, `drift` and `shifts` also if the rows stand still, and `turns` if the
  /// ground does not turn.
  ConstantView<double> travelled;
  ConstantView<double> drift;
  ConstantView<Flight::Shift> shifts;
  ConstantView<Flight::Turn> turns;
  ConstantView<std::int32_t> entry;
  ConstantView<std::uint32_t> line_flags;
  /// Empty for an uneven path.
  ConstantView<Flight::Wait> waits;
  ConstantView<float> step_weights;
  FrameView frames;
  Load load = {};

  explicit Assemble(const Flight& flight)
      : spacing(flight.spacing),
        is_reversed(flight.is_reversed),
        is_on_frames(flight.is_on_frames()),
        is_deskewed(flight.detector.is_deskewed),
        follows_swath(flight.follows_swath),
        margin(flight.margin),
        furthest(flight.furthest),
        skew(flight.skew),
        longest_lever(flight.longest_lever),
        in_time{flight.interpolation, flight.frame_knots},
        rows{flight.interpolation, flight.row_knots},
        travelled(flight.travelled),
        drift(flight.detector.row_axis ? ConstantView(flight.drift) : ConstantView<double>()),
        shifts(flight.shifts),
        turns(flight.turns),
        entry(flight.entry),
        line_flags(flight.line_flags),
        waits(flight.waits),
        step_weights(flight.step_weights),
        frames{{flight.detector.frame_axis, flight.detector.row_axis.value_or(-1)}} {}

  auto views() {
    return std::tie(in_time.knots, rows.knots, travelled, drift, shifts, turns, entry, line_flags,
                    waits, step_weights, frames);
  }
  /// Lines that follow the swath each have rows of their own, and so share nothing.
  [[nodiscard]] bool gains_by_shifting_first() const {
    return rows.knots.size > 0 && !follows_swath;
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel, const SampleRows& /*rows*/) const {
    PathLoader(*this, pixel).template run<Team>();
  }

  struct Point {
    Index line;
    Index across;
    /// The drift that the line's rows have followed.
    double base;
  };

  [[nodiscard]] CENTERBURST_TEAM_CODE Point point(Index pixel) const {
    const Index line = frames.along.position(pixel);
    return {line, frames.across.position(pixel),
            follows_swath && drift.size > 0 ? drift[entry[line]] : 0};
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE Taps along(Point point, int sample, int samples) const {
    if (travelled.size == 0)
      return in_time.between(point.line + waits[sample].frames, waits[sample].share);
    const double distance = is_reversed ? samples - 1 - sample : sample;
    const double due = lesser(static_cast<double>(point.line) * spacing + distance, furthest);
    const auto lines_before = static_cast<Index>(floor((distance - skew) / spacing));
    const Index last = entry[entry.size - 1];
    Index frame = entry[greater<Index>(point.line + lines_before, 0)];
    const auto travel = [&](Index in) { return travel_of(point, sample, samples, in); };
    while (frame < last && travel(frame) < due - Flight::snap) ++frame;
    const double reached = travel(frame);
    if (reached <= due + Flight::snap)
      return {frame, reached < due - Flight::turned_shortfall ? NAN : 0};
    const double earlier = travel(frame - 1);
    return in_time.between(frame - 1, (due - earlier) / (reached - earlier));
  }

  /// Where the point lies among the detector's rows.
  [[nodiscard]] CENTERBURST_TEAM_CODE double row(Point point, int sample, int samples,
                                                 Index frame) const {
    const double unturned = unturned_row(point, frame);
    if (turns.size == 0) return unturned;
    const auto [tangent, stretch] = turns[frame];
    return unturned + (stretch * lever(unturned) + tangent * (sample - 0.5 * (samples - 1)));
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE Taps across(Point point, int sample, int samples,
                                                  Index frame) const {
    if (drift.size == 0) return {point.across, 0};
    return rows.on_detector(row(point, sample, samples, frame), frames.across.length);
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE Index whole_shift(Point /*point*/, int sample,
                                                        int /*samples*/, Index frame) const {
    const auto [start, slope] = shifts[frame];
    return static_cast<int>(floorf(fmaf(slope, static_cast<float>(sample), start)));
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE std::uint32_t flags(Point point) const {
    return line_flags.size > 0 ? line_flags[point.line] : 0;
  }

 private:
  [[nodiscard]] CENTERBURST_TEAM_CODE double unturned_row(Point point, Index frame) const {
    return static_cast<double>(point.across) + (drift[frame] - point.base);
  }

  /// The rows from the detector's middle.
  [[nodiscard]] CENTERBURST_TEAM_CODE double lever(double row) const {
    const double from_middle = row - 0.5 * static_cast<double>(frames.across.length - 1);
    return lesser(greater(from_middle, -longest_lever), longest_lever);
  }

  /// How far the ground has travelled where the point's row meets this column.
  [[nodiscard]] CENTERBURST_TEAM_CODE double travel_of(Point point, int sample, int samples,
                                                       Index frame) const {
    if (turns.size == 0) return travelled[frame];
    const auto [tangent, stretch] = turns[frame];
    const double lag =
        tangent * lever(unturned_row(point, frame)) + stretch * (sample - 0.5 * (samples - 1));
    return travelled[frame] + (is_reversed ? lag : -lag);
  }
};

}  // namespace centerburst::op
