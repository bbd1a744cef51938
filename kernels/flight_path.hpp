#pragma once

#include "kernels/flight.hpp"

namespace centerburst {

/// When and where the detector sees each point of the ground. The members are copies from a Flight,
/// which explains them. Without one, the rows stand still.
struct FlightPath {
  double spacing = 1;
  double lines_per_column = 1;
  bool is_reversed = false;
  bool follows_swath = false;
  double furthest = 0;
  double skew = 0;
  double longest_lever = 0;
  double middle_row = 0;
  AxisTaps in_time = {};
  /// Empty for an even path, `drift` also if the rows stand still, and `turns` if the ground does
  /// not turn.
  ConstantView<double> travelled;
  ConstantView<double> drift;
  ConstantView<Flight::Turn> turns;
  ConstantView<std::int32_t> entry;
  /// Empty for an uneven path.
  ConstantView<Flight::Wait> waits;

  FlightPath() = default;
  explicit FlightPath(const Flight& flight)
      : spacing(flight.spacing),
        lines_per_column(1 / spacing),
        is_reversed(flight.is_reversed),
        follows_swath(flight.follows_swath),
        furthest(flight.furthest),
        skew(flight.skew),
        longest_lever(flight.longest_lever),
        in_time{flight.interpolation, flight.frame_knots},
        travelled(flight.travelled),
        turns(flight.turns),
        entry(flight.entry),
        waits(flight.waits) {
    if (!flight.detector.row_axis) return;
    middle_row = static_cast<double>(flight.detector.pixels[*flight.detector.row_axis] - 1) / 2;
    drift = flight.drift;
  }

  auto path_views() { return std::tie(in_time.knots, travelled, drift, turns, entry, waits); }

  struct Point {
    Index line;
    Index across;
    /// The drift that the line's rows have followed.
    double base;
  };

  [[nodiscard]] CENTERBURST_TEAM_CODE Point point_at(Index line, Index across) const {
    return {line, across, follows_swath && drift.size > 0 ? drift[entry[line]] : 0};
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE Between along(Point point, int sample, int samples) const {
    if (travelled.size == 0) return {point.line + waits[sample].frames, waits[sample].share};
    const double distance = is_reversed ? samples - 1 - sample : sample;
    const double due = lesser(static_cast<double>(point.line) * spacing + distance, furthest);
    const auto lines_before = static_cast<Index>(floor((distance - skew) * lines_per_column));
    const Index last = entry[entry.size - 1];
    Index frame = entry[greater<Index>(point.line + lines_before, 0)];
    const auto travel = [&](Index in) { return travel_of(point, sample, samples, in); };
    while (frame < last && travel(frame) < due - Flight::snap) ++frame;
    const double reached = travel(frame);
    if (reached <= due + Flight::snap)
      return {frame, reached < due - Flight::turned_shortfall ? NAN : 0};
    const double earlier = travel(frame - 1);
    return {frame - 1, static_cast<Plain>(due - earlier) / static_cast<Plain>(reached - earlier)};
  }

  /// Where the point lies among the detector's rows.
  [[nodiscard]] CENTERBURST_TEAM_CODE double row(Point point, int sample, int samples,
                                                 Index frame) const {
    const double unturned = unturned_row(point, frame);
    if (turns.size == 0) return unturned;
    const auto [tangent, stretch] = turns[frame];
    return unturned + (stretch * lever(unturned) + tangent * (sample - 0.5 * (samples - 1)));
  }

 private:
  [[nodiscard]] CENTERBURST_TEAM_CODE double unturned_row(Point point, Index frame) const {
    return static_cast<double>(point.across) + (drift[frame] - point.base);
  }

  /// The rows from the detector's middle.
  [[nodiscard]] CENTERBURST_TEAM_CODE double lever(double row) const {
    return lesser(greater(row - middle_row, -longest_lever), longest_lever);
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

}  // namespace centerburst
