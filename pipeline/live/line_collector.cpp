#include "pipeline/live/line_collector.hpp"

#include <algorithm>
#include <cstring>

#include "core/error.hpp"

namespace centerburst {
namespace {

constexpr double most_ring_bytes = 0x1p36;

Index window_of(const Flight& flight, Index frame_bytes) {
  const Index frames = flight.later_frames() + 1 + 2 * Index{flight.margin};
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
      margin_(deskewed.margin),
      crossing_(deskewed.later_frames()),
      frame_bytes_(volume(frame) * format.bytes()),
      column_bytes_(volume({frame.begin() + column_axis + 1, frame.end()}) * format.bytes()),
      window_(window_of(deskewed, frame_bytes_)),
      ring_(window_ * frame_bytes_),
      last_frame_(margin_ > 0 ? frame_bytes_ : 0) {
  for (Index column = 0; column < std::ssize(waits_); ++column)
    waits_[column] = deskewed.wait(column);
}

bool LineCollector::add(const std::byte* frame) {
  // The first frame stands for those before it.
  for (Index number = added_ == 0 ? -margin_ : added_; number <= added_; ++number)
    keep(frame, number);
  std::copy_n(frame, last_frame_.size(), last_frame_.begin());
  kept_ = ++added_;
  if (completed_ + crossing_ + margin_ >= kept_) return false;
  ++completed_;
  return true;
}

bool LineCollector::add_stand_in() {
  if (completed_ + crossing_ >= added_) return false;
  while (kept_ <= completed_ + crossing_ + margin_) keep(last_frame_.data(), kept_++);
  ++completed_;
  return true;
}

/// `Bytes` is that of a column, where it is worth knowing at compile time, and else 0.
template <Index Bytes>
void LineCollector::scatter(const std::byte* frame, Index number) {
  const Index bytes = Bytes > 0 ? Bytes : column_bytes_;
  const Index own = (number + window_) % window_;
  for (Index place = 0; place < frame_bytes_;) {
    for (const Index wait : waits_) {
      const Index slot = own >= wait ? own - wait : own - wait + window_;
      std::memcpy(&ring_[slot * frame_bytes_ + place], frame + place, bytes);
      place += bytes;
    }
  }
}

void LineCollector::keep(const std::byte* frame, Index number) {
  if (column_bytes_ == 2) return scatter<2>(frame, number);
  if (column_bytes_ == 4) return scatter<4>(frame, number);
  scatter<0>(frame, number);
}

void LineCollector::collect(std::byte* target) const {
  // In the last of these, a column that has no share of it may hold anything.
  for (Index i = 0; i < 2 * margin_ + 2; ++i) {
    const Index slot = (completed_ - 1 - margin_ + i + window_) % window_;
    std::memcpy(target + i * frame_bytes_, &ring_[slot * frame_bytes_], frame_bytes_);
  }
}

}  // namespace centerburst
