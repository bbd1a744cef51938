#include "stages/reference_track.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace centerburst {

Route::Route(Flight planned, std::shared_ptr<const Motion> followed)
    : flight(std::move(planned)), motion(std::move(followed)) {
  std::partial_sum(flight.travelled.begin(), flight.travelled.end(), std::back_inserter(reached),
                   std::ranges::max);
}

ReferenceTrack::ReferenceTrack(const Route& route, const Shape& position)
    : route_(route), flight_(route.flight), line_(position[flight_.detector.frame_axis]) {
  if (!flight_.detector.row_axis) return;
  own_row_ = static_cast<double>(position[*flight_.detector.row_axis]);
  if (flight_.follows_swath)
    base_ = flight_.drift[first_frame_at(static_cast<double>(line_) * flight_.spacing)];
}

std::optional<ReferenceTrack::Moment> ReferenceTrack::moment(Index column) const {
  const auto past_entry =
      static_cast<double>(flight_.is_reversed ? flight_.detector.columns - 1 - column : column);
  if (flight_.is_even()) {
    double frames = past_entry / flight_.spacing;
    if (std::abs(frames - std::round(frames)) <= Flight::snap) frames = std::round(frames);
    return Moment{
        line_ + (flight_.detector.is_deskewed ? flight_.margin : static_cast<Index>(frames)),
        frames - std::floor(frames)};
  }
  const double due =
      std::min(static_cast<double>(line_) * flight_.spacing + past_entry, flight_.furthest);
  const Index last = first_frame_at(flight_.furthest);
  Index after = first_frame_at(due - flight_.skew);
  while (after < last && travel(column, after) < due - Flight::snap) ++after;
  const double beyond = travel(column, after) - due;
  if (beyond < -Flight::turned_shortfall) return std::nullopt;
  if (beyond <= Flight::snap) return Moment{after, 0};
  return Moment{after - 1, 1 - beyond / (travel(column, after) - travel(column, after - 1))};
}

double ReferenceTrack::row(Index column, Index frame) const {
  const double angle = rotation(frame);
  if (angle == 0) return unturned_row(frame);
  return unturned_row(frame) - row_lever(frame) +
         (row_lever(frame) + std::sin(angle) * column_lever(column)) / std::cos(angle);
}

double ReferenceTrack::step(Index frame) const {
  if (flight_.is_even()) return 1;
  const double lag =
      std::tan(rotation(frame + 1)) * (flight_.drift[frame + 1] - flight_.drift[frame]);
  return flight_.travelled[frame + 1] - flight_.travelled[frame] +
         (flight_.is_reversed ? lag : -lag);
}

Index ReferenceTrack::first_frame_at(double distance) const {
  return std::ranges::lower_bound(route_.reached,
                                  std::min(distance, flight_.furthest) - Flight::snap) -
         route_.reached.begin();
}

double ReferenceTrack::rotation(Index frame) const {
  return route_.motion->rotations.empty() ? 0 : route_.motion->rotations[frame];
}

double ReferenceTrack::column_lever(Index column) const {
  return static_cast<double>(column) - static_cast<double>(flight_.detector.columns - 1) / 2;
}

double ReferenceTrack::row_lever(Index frame) const {
  const auto rows = static_cast<double>(flight_.detector.pixels[*flight_.detector.row_axis]);
  return std::clamp(unturned_row(frame) - (rows - 1) / 2, -flight_.longest_lever,
                    flight_.longest_lever);
}

double ReferenceTrack::unturned_row(Index frame) const {
  return own_row_ + (flight_.drift[frame] - base_);
}

double ReferenceTrack::travel(Index column, Index frame) const {
  const double angle = rotation(frame);
  if (angle == 0) return flight_.travelled[frame];
  const double lag = (column_lever(column) + std::sin(angle) * row_lever(frame)) / std::cos(angle) -
                     column_lever(column);
  return flight_.travelled[frame] + (flight_.is_reversed ? lag : -lag);
}

}  // namespace centerburst
