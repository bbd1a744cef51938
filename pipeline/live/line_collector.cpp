#include "pipeline/live/line_collector.hpp"

#include <cstring>

#include "core/error.hpp"

namespace centerburst {
namespace {

constexpr double most_ring_bytes = 0x1p36;

Index window_of(Flight flight, Index frame_bytes) {
  flight.detector.is_deskewed = false;
  const Index frames = flight.later_frames() + 1;
  if (static_cast<double>(frames) * static_cast<double>(frame_bytes) <= most_ring_bytes)
    return frames;
  fail(ErrorKind::config,
       "a line needs {} frames, which is over the limit of 64 GB. Check "
       "instrument.scan.columns_per_frame.",
       frames);
}

}  // namespace

LineCollector::LineCollector(const Flight& deskewed, const Shape& frame, Index column_axis,
                             SampleFormat format)
    : waits_(frame[column_axis]),
      is_on_frames_(deskewed.is_on_frames()),
      window_(window_of(deskewed, volume(frame) * format.bytes())),
      frame_bytes_(volume(frame) * format.bytes()),
      column_bytes_(volume({frame.begin() + column_axis + 1, frame.end()}) * format.bytes()),
      ring_(window_ * frame_bytes_) {
  for (Index column = 0; column < std::ssize(waits_); ++column)
    waits_[column] = deskewed.wait(column);
}

bool LineCollector::add(const std::byte* frame) {
  std::memcpy(&ring_[added_ % window_ * frame_bytes_], frame, frame_bytes_);
  return ++added_ >= window_;
}

/// `Bytes` is that of a column, where it is worth knowing at compile time, and else 0.
template <Index Bytes>
void LineCollector::collect_frame(Index first, std::byte* target) const {
  const Index bytes = Bytes > 0 ? Bytes : column_bytes_;
  for (Index place = 0; place < frame_bytes_;) {
    for (const Index wait : waits_) {
      // Past the newest frame this wraps to the oldest, for a column that has no share of it.
      const Index frame = first + wait < window_ ? first + wait : first + wait - window_;
      std::memcpy(target + place, &ring_[frame * frame_bytes_ + place], bytes);
      place += bytes;
    }
  }
}

void LineCollector::collect(std::byte* target) const {
  const auto collect_one = column_bytes_ == 2   ? &LineCollector::collect_frame<2>
                           : column_bytes_ == 4 ? &LineCollector::collect_frame<4>
                                                : &LineCollector::collect_frame<0>;
  (this->*collect_one)(added_ % window_, target);
  if (!is_on_frames_) (this->*collect_one)((added_ + 1) % window_, target + frame_bytes_);
}

}  // namespace centerburst
