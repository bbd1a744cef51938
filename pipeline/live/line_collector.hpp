#pragma once

#include <vector>

#include "core/sample_type.hpp"
#include "kernels/flight.hpp"

namespace centerburst {

/// Keeps the frames of one crossing, with each column brought forward by its wait. The readings of
/// a line are then the few frames of a deskewed Flight, so it costs as much as those and not as a
/// whole crossing.
class LineCollector {
 public:
  /// A frame has that shape, and its columns along `column_axis`.
  LineCollector(const Flight& deskewed, const Shape& frame, Index column_axis, SampleFormat format);

  /// Returns whether that completes the next line.
  bool add(const std::byte* frame);
  /// Completes the next line that waits only for its margin, with the last frame in place of those
  /// to come. Returns false if there is none.
  bool add_stand_in();
  /// Writes the frames of the line that was completed last.
  void collect(std::byte* target) const;
  /// The next frame is the first of a flight.
  void restart() { added_ = kept_ = completed_ = 0; }

  /// The frames and the lines of this flight so far.
  [[nodiscard]] Index added() const { return added_; }
  [[nodiscard]] Index completed() const { return completed_; }
  /// A line needs its own frame, `crossing` more, and `margin` on each side: `window` in all.
  [[nodiscard]] Index crossing() const { return crossing_; }
  [[nodiscard]] Index margin() const { return margin_; }
  [[nodiscard]] Index window() const { return window_; }

 private:
  template <Index Bytes>
  void scatter(const std::byte* frame, Index number);
  void keep(const std::byte* frame, Index number);

  std::vector<Index> waits_;
  Index margin_;
  Index crossing_;
  /// The bytes of a frame, and those from one column to the next.
  Index frame_bytes_;
  Index column_bytes_;
  Index window_;
  std::vector<std::byte> ring_;
  std::vector<std::byte> last_frame_;
  Index added_ = 0;
  /// The frames in the ring, with the stand-ins.
  Index kept_ = 0;
  Index completed_ = 0;
};

}  // namespace centerburst
