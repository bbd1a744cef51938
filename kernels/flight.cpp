#include "kernels/flight.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "centerburst/flags.hpp"

namespace centerburst {
namespace {

Index whole_part(double value) {
  return static_cast<Index>(std::clamp(std::floor(value), -0x1p52, 0x1p52));
}

bool falls_on_frames(double speed, Index columns) {
  const double frames = 1 / speed;
  return std::abs(frames - std::round(frames)) * static_cast<double>(columns) < Flight::snap;
}

}  // namespace

int Flight::margin_at(double speed, Index columns, InterpolationKind kind) {
  return falls_on_frames(speed, columns) ? 0 : margin_of(kind);
}

Flight::Flight(Detector of, double speed, InterpolationKind kind)
    : detector(of),
      spacing(std::abs(speed)),
      is_reversed(speed < 0),
      interpolation(kind),
      margin(margin_at(speed, detector.columns, kind)),
      frame_knots(knots_of_frames(kind, {})) {
  lines = detector.is_deskewed
              ? 1
              : std::max<Index>(detector.pixels[detector.frame_axis] - later_frames(), 0);
  for (Index column = 0; column < detector.columns && lines > 0; ++column) {
    const auto distance = static_cast<double>(is_reversed ? detector.columns - 1 - column : column);
    const double share = distance / spacing - static_cast<double>(wait(column));
    waits.push_back({detector.is_deskewed ? margin : static_cast<std::int32_t>(wait(column)),
                     share > snap ? static_cast<float>(share) : 0});
  }
  weigh_steps();
}

Flight::Flight(Detector of, double speed, InterpolationKind kind, const Motion& motion,
               bool follow_swath)
    : detector(of),
      spacing(std::abs(speed)),
      is_reversed(speed < 0),
      interpolation(kind),
      margin(margin_of(kind)),
      follows_swath(follow_swath) {
  for (std::size_t i = 0; i < motion.offsets.size(); i += 2) {
    travelled.push_back(is_reversed ? -motion.offsets[i] : motion.offsets[i]);
    drift.push_back(motion.offsets[i + 1]);
  }
  take_turns(motion.rotations);
  if (turns.empty() && std::ranges::count(drift, 0.0) == std::ssize(drift))
    detector.row_axis.reset();
  const auto width = static_cast<double>(detector.columns - 1);
  frame_knots = knots_of_frames(kind, distances());
  if (detector.row_axis) row_knots = knots_of_detector(kind, detector.pixels[*detector.row_axis]);
  furthest = std::ranges::max(travelled);
  lines = std::max<Index>(whole_part((furthest + shortfall - width) / spacing + snap) + 1, 0);
  if (lines == 0) return;
  entry.resize(lines + whole_part(width / spacing) + 2);
  std::int32_t frame = 0;
  for (std::size_t k = 0; k < entry.size(); ++k) {
    while (travelled[frame] < std::min(static_cast<double>(k) * spacing, furthest) - snap) ++frame;
    entry[k] = frame;
  }
  flag_gaps(motion.is_bridged);
}

void Flight::take_turns(std::span<const double> rotations) {
  if (rotations.empty()) return;
  Turn most{0, 0};
  for (const double rotation : rotations) {
    turns.push_back({std::tan(rotation), 1 / std::cos(rotation) - 1});
    most = {std::max(most.tangent, std::abs(turns.back().tangent)),
            std::max(most.stretch, turns.back().stretch)};
  }
  const double half_width = static_cast<double>(detector.columns) / 2;
  longest_lever =
      static_cast<double>(detector.pixels[*detector.row_axis]) / 2 + most.tangent * half_width;
  // With room for rounding, as the search for a frame must start before it.
  skew = most.tangent * longest_lever + most.stretch * half_width + 2 * shortfall;
  sway = most.stretch * longest_lever + most.tangent * half_width + 0.01;
}

/// For each frame, how far the ground has come along the detector's own rows, which turn.
std::vector<double> Flight::distances() const {
  std::vector<double> found = travelled;
  double lag = 0;
  for (std::size_t frame = 1; frame < turns.size(); ++frame) {
    lag += turns[frame].tangent * (drift[frame] - drift[frame - 1]);
    found[frame] += is_reversed ? lag : -lag;
  }
  return found;
}

void Flight::weigh_steps() {
  const Index columns = std::ssize(waits);
  step_weights.resize((2 * margin + 1) * columns);
  const AxisTaps in_time{interpolation, frame_knots};
  for (Index column = 0; column < columns; ++column) {
    const Taps taps = in_time.around({margin, waits[column].share}, Taps::count);
    // A step counts for each tap that lies beyond it.
    const auto set = [&](int step, double weight) {
      step_weights[(step + margin) * columns + column] = static_cast<float>(weight);
    };
    double later = 0;
    for (int tap = taps.last; tap > 0; --tap) set(tap - 1, later += taps.weights[tap + tap_margin]);
    double earlier = 0;
    for (int tap = taps.first; tap < 0; ++tap) set(tap, earlier -= taps.weights[tap + tap_margin]);
  }
}

void Flight::flag_gaps(const std::vector<bool>& is_bridged) {
  if (is_bridged.empty()) return;
  std::vector<Index> bridged_before(is_bridged.size() + 1);
  std::inclusive_scan(is_bridged.begin(), is_bridged.end(), bridged_before.begin() + 1,
                      std::plus<>(), Index{0});
  for (Index line = 0; line < lines; ++line) {
    const auto [first, last] = frames_of({line, line});
    line_flags.push_back(bridged_before[last + 1] > bridged_before[first] ? flag::gap : 0);
  }
}

Index Flight::wait(Index column) const {
  const Index distance = is_reversed ? detector.columns - 1 - column : column;
  return whole_part(static_cast<double>(distance) / spacing + snap);
}

bool Flight::is_on_frames() const {
  return is_even() && falls_on_frames(spacing, detector.columns);
}

Index Flight::later_frames() const {
  return -whole_part(snap - static_cast<double>(detector.columns - 1) / spacing);
}

double Flight::longest_tap_travel() const {
  double longest = 0;
  for (std::span rest(travelled); !rest.empty(); rest = rest.subspan(1)) {
    const auto [least, most] =
        std::ranges::minmax(rest.first(std::min<Index>(2 * margin + 3, std::ssize(rest))));
    longest = std::max(longest, most - least);
  }
  return longest;
}

Flight::Span Flight::frames_of(Span some_lines) const {
  const Index last_frame = detector.pixels[detector.frame_axis] - 1;
  if (detector.is_deskewed) return {0, last_frame};
  Span frames{some_lines.first, some_lines.last + later_frames()};
  if (!is_even()) {
    const double crossing = static_cast<double>(detector.columns - 1) / spacing;
    const Index skewed = -whole_part(-skew / spacing);
    frames = {entry[std::max<Index>(some_lines.first - skewed, 0)] - 1,
              entry[std::min(some_lines.last + whole_part(crossing) + 2 + skewed,
                             std::ssize(entry) - 1)]};
  }
  return {std::max<Index>(frames.first - margin, 0), std::min(frames.last + margin, last_frame)};
}

Flight::Span Flight::row_reach(Span some_lines) const {
  const auto range_over = [&](Span frames) {
    return std::ranges::minmax(
        std::span(drift).subspan(frames.first, frames.last - frames.first + 1));
  };
  auto [least, most] = range_over(frames_of(some_lines));
  if (follows_swath) {
    const auto base = range_over({entry[some_lines.first], entry[some_lines.last]});
    least -= base.max;
    most -= base.min;
  }
  return {whole_part(least - sway) - margin, -whole_part(-most - sway) + margin};
}

Box Flight::needs(Box lines_wanted) const {
  Box& box = lines_wanted;
  const auto span_of = [&](Index axis) {
    return Span{box.start[axis], box.start[axis] + box.extent[axis] - 1};
  };
  const auto set = [&](Index axis, Span span) {
    const Index end = detector.pixels[axis] - 1;
    box.start[axis] = std::clamp<Index>(span.first, 0, end);
    box.extent[axis] = std::clamp<Index>(span.last, 0, end) - box.start[axis] + 1;
  };
  const Span some_lines = span_of(detector.frame_axis);
  set(detector.frame_axis, frames_of(some_lines));
  if (const auto axis = detector.row_axis) {
    const Span reach = row_reach(some_lines);
    const Span rows = span_of(*axis);
    // Never fewer rows than the lines have, which FrameView::Task::across_only relies on.
    const Index spare = detector.pixels[*axis] - box.extent[*axis];
    set(*axis, {std::min(rows.first + reach.first, spare),
                std::max(rows.last + reach.last, box.extent[*axis] - 1)});
  }
  return box;
}

Shape Flight::largest_need(Shape extent) const {
  const Index count = std::min(extent[detector.frame_axis], lines);
  if (is_even()) {
    extent[detector.frame_axis] =
        std::min(count + later_frames() + 2 * Index{margin}, detector.pixels[detector.frame_axis]);
    return extent;
  }
  const Span crossing = frames_of({0, count - 1});
  // Every box lies within one of these stretches, which are an eighth longer than its frames.
  const Index step = (crossing.last - crossing.first) / 8 + 1;
  const Index length = count + step - 1;
  Index frames = 0;
  Index rows = 0;
  for (Index first = 0; first < lines; first += step) {
    const Span stretch{first, std::min(first + length, lines) - 1};
    const Span seen = frames_of(stretch);
    frames = std::max(frames, seen.last - seen.first + 1);
    if (!detector.row_axis) continue;
    const Span reach = row_reach(stretch);
    rows = std::max(rows, reach.last - reach.first);
  }
  extent[detector.frame_axis] = frames;
  if (const auto axis = detector.row_axis)
    extent[*axis] = std::min(extent[*axis] + rows, detector.pixels[*axis]);
  return extent;
}

}  // namespace centerburst
