#include "pipeline/live/scan_collector.hpp"

#include <algorithm>

namespace centerburst {
namespace {

/// Bridging takes as long as the frames would have, and so would make a camera lose more.
constexpr Index most_bridged_frames = 16;

}  // namespace

ScanCollector::ScanCollector(const FrameFormat& format, LineCollector lines, Overflow overflow,
                             LiveQueue& queue)
    : format_(format),
      lines_(std::move(lines)),
      overflow_(overflow),
      queue_(queue),
      unpacked_(format.is_plain() ? 0 : format.frame_bytes()),
      arrivals_(lines_.window()) {}

bool ScanCollector::add(const std::byte* buffer, const FrameStamp& stamp, Index lost) {
  if (!format_.is_plain()) format_.unpack(buffer, unpacked_.data());
  const std::byte* frame = format_.is_plain() ? buffer : unpacked_.data();
  if (lost > most_bridged_frames) {
    submit_last_lines(overflow_);
    // A line has the number of the frame in which it enters.
    queue_.drop(lines_.added() + lost - lines_.completed());
    lines_.restart();
    lost = 0;
  }
  bool is_kept = true;
  for (; lost >= 0; --lost) is_kept &= add_to_lines(frame, stamp, lost > 0);
  return is_kept;
}

bool ScanCollector::add_to_lines(const std::byte* frame, const FrameStamp& stamp, bool is_lost) {
  const Index lost_before = lost_;
  if (is_lost) ++lost_;
  arrivals_[lines_.added() % arrivals_.size()] = {stamp, lost_before, lost_};
  return !lines_.add(frame) || submit_line(overflow_);
}

const ScanCollector::Arrival& ScanCollector::arrival(Index frame) const {
  return arrivals_[std::clamp<Index>(frame, 0, lines_.added() - 1) % arrivals_.size()];
}

bool ScanCollector::submit_line(Overflow if_full) {
  LiveSlot* slot = queue_.claim(if_full);
  if (slot == nullptr) return false;
  lines_.collect(slot->samples.get());
  const Index entry = lines_.completed() - 1;
  const Index exit = entry + lines_.crossing();
  slot->first_frame = arrival(entry).stamp;
  slot->last_frame = arrival(exit).stamp;
  slot->lost_frames =
      arrival(exit + lines_.margin()).lost_after - arrival(entry - lines_.margin()).lost_before;
  queue_.submit();
  return true;
}

void ScanCollector::submit_last_lines(Overflow if_full) {
  while (lines_.add_stand_in()) submit_line(if_full);
}

void ScanCollector::abandon_cube() {
  finish();
  lines_.restart();
}

bool ScanCollector::finish() {
  // No camera waits for these, so none is dropped.
  submit_last_lines(Overflow::block);
  return true;
}

}  // namespace centerburst
