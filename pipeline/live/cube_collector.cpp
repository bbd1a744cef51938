#include "pipeline/live/cube_collector.hpp"

#include <algorithm>
#include <cstring>

namespace centerburst {

CubeCollector::CubeCollector(const FrameFormat& format, const LiveOptions& options,
                             LiveQueue& queue)
    : format_(format), options_(options), queue_(queue), slot_frames_(frames_per_slot(options)) {}

bool CubeCollector::add(const std::byte* buffer, const FrameStamp& stamp, Index lost) {
  if (lost > 0) skip(lost);
  if (filled_ == 0) open();
  const bool is_kept = slot_ != nullptr;
  if (is_kept) {
    format_.unpack(buffer, slot_->samples.get() + filled_ * format_.frame_bytes());
    slot_->has_frame[filled_] = true;
    if (filled_ <= first_place_) {
      first_place_ = filled_;
      slot_->first_frame = stamp;
    }
    slot_->last_frame = stamp;
  }
  advance(1);
  return is_kept;
}

void CubeCollector::skip(Index lost) {
  if (filled_ > 0) {
    const Index own = std::min(lost, slot_frames_ - filled_);
    advance(own);
    lost -= own;
  }
  const Index whole_slots = lost / slot_frames_;
  queue_.drop(whole_slots);
  sweep_ = (sweep_ + whole_slots) % options_.sweeps;
  if (lost % slot_frames_ == 0) return;
  open();
  advance(lost % slot_frames_);
}

void CubeCollector::open() {
  slot_ = queue_.claim(options_.overflow);
  if (slot_ == nullptr) return;
  std::fill(slot_->has_frame.begin(), slot_->has_frame.end(), false);
  slot_->sweep = options_.deliver == Deliver::cubes ? 0 : sweep_;
  slot_->acquisition = acquisition_;
  first_place_ = slot_frames_;
}

void CubeCollector::advance(Index frames) {
  filled_ += frames;
  if (filled_ < slot_frames_) return;
  filled_ = 0;
  sweep_ = (sweep_ + 1) % options_.sweeps;
  if (slot_ == nullptr) return;
  slot_->lost_frames = std::count(slot_->has_frame.begin(), slot_->has_frame.end(), false);
  queue_.submit();
}

void CubeCollector::abandon_sweep() {
  const Index start = filled_ - filled_ % options_.frames;
  if (slot_ != nullptr && start < filled_)
    std::fill_n(slot_->has_frame.begin() + start, filled_ - start, false);
  filled_ = start;
}

void CubeCollector::abandon_cube() {
  filled_ = sweep_ = 0;
  ++acquisition_;
}

bool CubeCollector::finish() {
  abandon_cube();
  return false;
}

void fill_gaps(LiveSlot& slot, Index frame_bytes) {
  const std::vector<bool>& has_frame = slot.has_frame;
  Index source = std::find(has_frame.begin(), has_frame.end(), true) - has_frame.begin();
  std::byte* frames = slot.samples.get();
  for (Index frame = 0; frame < std::ssize(has_frame); ++frame) {
    if (has_frame[frame]) {
      source = frame;
    } else {
      std::memcpy(frames + frame * frame_bytes, frames + source * frame_bytes, frame_bytes);
    }
  }
}

}  // namespace centerburst
