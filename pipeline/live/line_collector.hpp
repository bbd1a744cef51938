#pragma once

#include <vector>

#include "core/sample_type.hpp"
#include "kernels/flight.hpp"

namespace centerburst {

/// Keeps the frames of one crossing, and takes from them the readings that a line needs. They come
/// out as the two frames of a deskewed Flight, so a line costs as much as two frames and not as a
/// whole crossing.
class LineCollector {
 public:
  /// A frame has that shape, and its columns along `column_axis`.
  LineCollector(const Flight& deskewed, const Shape& frame, Index column_axis, SampleFormat format);

  /// Returns whether the frame completes a line.
  bool add(const std::byte* frame);
  /// Writes that line's two frames.
  void collect(std::byte* target) const;

 private:
  template <Index Bytes>
  void collect_frame(Index first, std::byte* target) const;

  std::vector<Index> waits_;
  bool is_on_frames_;
  Index window_;
  /// The bytes of a frame, and those from one column to the next.
  Index frame_bytes_;
  Index column_bytes_;
  std::vector<std::byte> ring_;
  Index added_ = 0;
};

}  // namespace centerburst
