#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/box.hpp"

namespace centerburst {

/// How the ground passes a push-broom detector. Line g is at the detector's entry, its first or
/// last column, when the ground has travelled g times `spacing` columns.
class Flight {
 public:
  /// A position this near to a frame's is taken as that frame's.
  static constexpr double snap = 1e-9;
  /// The last line of a measured path may fall short of the last column by so many columns.
  static constexpr double shortfall = 0.05;

  struct Detector {
    /// The input's pixels, among whose axes the next two count.
    Shape pixels;
    Index frame_axis;
    /// The axis across the track, if the ground moves along it.
    std::optional<Index> row_axis;
    Index columns;
    /// Whether each column has already been brought forward by the whole frames of its wait, which
    /// leaves only the fractions. The path must be even.
    bool is_deskewed = false;
  };

  /// The time that the ground takes from the entry to a column: whole frames, and a share of one.
  struct Wait {
    std::int32_t frames;
    float share;
  };

  /// At an even speed, in columns a frame.
  Flight(Detector of, double speed);
  /// `offsets` has two numbers for each frame, along and across the track, and starts with zeros.
  Flight(Detector of, double speed, std::span<const double> offsets, bool follow_swath);

  [[nodiscard]] bool is_even() const { return travelled.empty(); }
  /// On an even path, the whole frames that the ground takes from the entry to a column.
  [[nodiscard]] Index wait(Index column) const;
  /// Whether no column of it falls between two frames.
  [[nodiscard]] bool is_on_frames() const;
  /// How many frames after its own such a line needs.
  [[nodiscard]] Index later_frames() const;
  /// The frames and rows from which a box of lines is made.
  [[nodiscard]] Box needs(Box lines_wanted) const;
  /// A bound on the extent of those, wherever a box of this extent lies.
  [[nodiscard]] Shape largest_need(Shape extent) const;

  Detector detector;
  double spacing;
  /// Whether the ground enters at the last column.
  bool is_reversed;
  /// Those that every column sees; there may be none.
  Index lines = 0;
  /// For each column, if the path is even and there are lines.
  std::vector<Wait> waits;

  // The rest describes a path that is not even.

  /// Whether a line's rows are the detector's as it enters, in place of those of the first frame.
  bool follows_swath = false;
  /// For each frame: columns in the direction of the flight, and rows.
  std::vector<double> travelled;
  std::vector<double> drift;
  double furthest = 0;
  /// For k = 0, 1, ...: the first frame in which the ground has travelled k times `spacing`.
  std::vector<std::int32_t> entry;

 private:
  struct Span {
    Index first;
    Index last;
  };
  [[nodiscard]] Span frames_of(Span some_lines) const;
  /// How far from its own row a pixel of these lines is found.
  [[nodiscard]] Span row_reach(Span some_lines) const;
};

}  // namespace centerburst
