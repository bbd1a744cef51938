#include "kernels/flight.hpp"

#include <algorithm>
#include <cmath>

namespace centerburst {
namespace {

Index whole_part(double value) {
  return static_cast<Index>(std::clamp(std::floor(value), -0x1p52, 0x1p52));
}

}  // namespace

Flight::Flight(Detector of, double speed)
    : detector(of), spacing(std::abs(speed)), is_reversed(speed < 0) {
  lines = std::max<Index>(detector.pixels[detector.frame_axis] - later_frames(), 0);
  for (Index column = 0; column < detector.columns && lines > 0; ++column) {
    const auto distance = static_cast<double>(is_reversed ? detector.columns - 1 - column : column);
    const double share = distance / spacing - static_cast<double>(wait(column));
    waits.push_back({detector.is_deskewed ? 0 : static_cast<std::int32_t>(wait(column)),
                     share > snap ? static_cast<float>(share) : 0});
  }
}

Flight::Flight(Detector of, double speed, std::span<const double> offsets, bool follow_swath)
    : Flight(of, speed) {
  waits.clear();
  follows_swath = follow_swath;
  for (std::size_t i = 0; i < offsets.size(); i += 2) {
    travelled.push_back(is_reversed ? -offsets[i] : offsets[i]);
    drift.push_back(offsets[i + 1]);
  }
  if (std::ranges::count(drift, 0.0) == std::ssize(drift)) detector.row_axis.reset();
  furthest = std::ranges::max(travelled);
  const auto width = static_cast<double>(detector.columns - 1);
  lines = std::max<Index>(whole_part((furthest + shortfall - width) / spacing + snap) + 1, 0);
  if (lines == 0) return;
  entry.resize(lines + whole_part(width / spacing) + 2);
  std::int32_t frame = 0;
  for (std::size_t k = 0; k < entry.size(); ++k) {
    while (travelled[frame] < std::min(static_cast<double>(k) * spacing, furthest) - snap) ++frame;
    entry[k] = frame;
  }
}

Index Flight::wait(Index column) const {
  const Index distance = is_reversed ? detector.columns - 1 - column : column;
  return whole_part(static_cast<double>(distance) / spacing + snap);
}

bool Flight::is_on_frames() const {
  const double frames = 1 / spacing;
  return is_even() &&
         std::abs(frames - std::round(frames)) * static_cast<double>(detector.columns) < snap;
}

Index Flight::later_frames() const {
  if (detector.is_deskewed) return 1;
  return -whole_part(snap - static_cast<double>(detector.columns - 1) / spacing);
}

Flight::Span Flight::frames_of(Span some_lines) const {
  const double crossing = static_cast<double>(detector.columns - 1) / spacing;
  if (is_even()) return {some_lines.first, some_lines.last + later_frames()};
  return {std::max(entry[some_lines.first] - 1, 0),
          entry[some_lines.last + whole_part(crossing) + 2]};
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
  return {whole_part(least), -whole_part(-most)};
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
    set(*axis, {span_of(*axis).first + reach.first, span_of(*axis).last + reach.last});
  }
  return box;
}

Shape Flight::largest_need(Shape extent) const {
  const Index count = std::min(extent[detector.frame_axis], lines);
  const Span crossing = frames_of({0, count - 1});
  // Every box lies within one of these stretches, which are an eighth longer than its frames.
  const Index step = is_even() ? lines : (crossing.last - crossing.first) / 8 + 1;
  const Index length = is_even() ? count : count + step - 1;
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
