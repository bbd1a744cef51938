#pragma once

#include <memory>
#include <optional>

#include "kernels/flight.hpp"

namespace centerburst {

/// A flight, and what the reference needs beside it.
struct Route {
  Route(Flight planned, std::shared_ptr<const Motion> followed);

  Flight flight;
  /// Null on an even path.
  std::shared_ptr<const Motion> motion;
  /// For each frame, the most that the ground has travelled so far.
  std::vector<double> reached;
};

/// When and where the detector sees one point of the ground.
class ReferenceTrack {
 public:
  /// A frame, and the share of the way to the next.
  struct Moment {
    Index frame;
    double share;
  };

  /// `position` is that of a pixel of the lines.
  ReferenceTrack(const Route& route, const Shape& position);

  /// When it reaches the column, if it does.
  [[nodiscard]] std::optional<Moment> moment(Index column) const;
  /// Where its row of the ground crosses the column in that frame. The rows must be moving.
  [[nodiscard]] double row(Index column, Index frame) const;
  /// How far the ground moves along the detector from a frame to the next.
  [[nodiscard]] double step(Index frame) const;

 private:
  [[nodiscard]] Index first_frame_at(double distance) const;
  [[nodiscard]] double rotation(Index frame) const;
  /// Both from the detector's middle; the row is that which the point would have without a turn.
  [[nodiscard]] double column_lever(Index column) const;
  [[nodiscard]] double row_lever(Index frame) const;
  [[nodiscard]] double unturned_row(Index frame) const;
  [[nodiscard]] double travel(Index column, Index frame) const;

  const Route& route_;
  const Flight& flight_;
  Index line_;
  double own_row_ = 0;
  double base_ = 0;
};

}  // namespace centerburst
