#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/box.hpp"
#include "kernels/motion.hpp"
#include "kernels/taps.hpp"

namespace centerburst {

/// How the ground passes a push-broom detector. Line g is at the detector's entry, its first or
/// last column, when the ground has travelled g times `spacing` columns.
class Flight {
 public:
  /// A position this near to a frame's is taken as that frame's.
  static constexpr double snap = 1e-9;
  /// The last line of a measured path may fall short of the last column by so many columns.
  static constexpr double shortfall = 0.05;
  /// The same for a corner of the ground that a turn holds back, which beyond this is NaN.
  static constexpr double turned_shortfall = 0.5;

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

  /// Of a frame's rotation.
  struct Turn {
    double tangent;
    /// The secant less 1.
    double stretch;
  };

  /// At an even speed, in columns a frame.
  Flight(Detector of, double speed, InterpolationKind kind);
  /// `motion` starts with zeros. It can turn only if the detector has rows.
  Flight(Detector of, double speed, InterpolationKind kind, const Motion& motion,
         bool follow_swath);

  /// The frames that the taps of an even path add on either side.
  static int margin_at(double speed, Index columns, InterpolationKind kind);

  [[nodiscard]] bool is_even() const { return travelled.empty(); }
  /// On an even path, the whole frames that the ground takes from the entry to a column.
  [[nodiscard]] Index wait(Index column) const;
  /// Whether no column of it falls between two frames.
  [[nodiscard]] bool is_on_frames() const;
  /// How many frames after its own such a line needs, without the margin.
  [[nodiscard]] Index later_frames() const;
  /// On an uneven path, the most columns between any frames that are within the taps of one.
  [[nodiscard]] double longest_tap_travel() const;
  /// The frames and rows from which a box of lines is made.
  [[nodiscard]] Box needs(Box lines_wanted) const;
  /// A bound on the extent of those, wherever a box of this extent lies.
  [[nodiscard]] Shape largest_need(Shape extent) const;

  Detector detector;
  double spacing;
  /// Whether the ground enters at the last column.
  bool is_reversed;
  InterpolationKind interpolation;
  /// The frames that the taps add on either side.
  int margin;
  std::vector<Knot> frame_knots;
  /// Those that every column sees; there may be none.
  Index lines = 0;
  /// For each column, if the path is even and there are lines.
  std::vector<Wait> waits;
  /// The same as weights: a sample is the reading after the column's wait plus a weighted sum of
  /// the 2 margin + 1 steps from frame to frame around it. [step][column]
  std::vector<float> step_weights;

  // The rest describes a path that is not even.

  /// Whether a line's rows are the detector's as it enters, in place of those of the first frame.
  bool follows_swath = false;
  /// For each frame: columns in the direction of the flight, and rows.
  std::vector<double> travelled;
  std::vector<double> drift;
  double furthest = 0;
  /// Empty if the rows stand still.
  std::vector<Knot> row_knots;

  /// Empty if the ground does not turn.
  std::vector<Turn> turns;
  /// Ground further than so many rows from the middle is off the detector however it has turned.
  double longest_lever = 0;
  /// The most columns by which a turn holds ground back or brings it forward, and the most rows.
  double skew = 0;
  double sway = 0;
  /// For k = 0, 1, ...: the first frame in which the ground has travelled k times `spacing`.
  std::vector<std::int32_t> entry;
  /// Flag `gap` or 0 for each line. Empty if no frame is bridged.
  std::vector<std::uint32_t> line_flags;

 private:
  struct Span {
    Index first;
    Index last;
  };
  void take_turns(std::span<const double> rotations);
  void weigh_steps();
  void flag_gaps(const std::vector<bool>& is_bridged);
  [[nodiscard]] std::vector<double> distances() const;
  [[nodiscard]] Span frames_of(Span some_lines) const;
  /// How far from its own row a pixel of these lines is found.
  [[nodiscard]] Span row_reach(Span some_lines) const;
};

}  // namespace centerburst
