#include "pipeline/live/running_mean.hpp"

#include <algorithm>
#include <cstring>

namespace centerburst {

RunningMean::RunningMean(HostBuffer cube, Index sweeps, Index sweep_bytes)
    : cube_(std::move(cube)), sweep_bytes_(sweep_bytes), places_(sweeps) {}

bool RunningMean::add(const LiveSlot& sweep) {
  if (sweep.acquisition != acquisition_) std::ranges::fill(places_, Place());
  acquisition_ = sweep.acquisition;
  if (sweep.lost_frames == 0) {
    std::memcpy(cube_.get() + sweep.sweep * sweep_bytes_, sweep.samples.get(), sweep_bytes_);
    places_[sweep.sweep] = {sweep.number, sweep.first_frame};
  }
  return std::ranges::min(places_, {}, &Place::number).number >= 0;
}

FrameStamp RunningMean::first_frame() const {
  return std::ranges::min(places_, {}, &Place::number).first_frame;
}

}  // namespace centerburst
