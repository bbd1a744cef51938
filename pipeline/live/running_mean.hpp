#pragma once

#include "pipeline/live/live_queue.hpp"

namespace centerburst {

/// The latest whole sweeps, each at its place in a cube. Restoring that cube is the only mean that
/// holds for every recipe, since absorbance, temperature and the noise are not linear in the
/// sweeps.
class RunningMean {
 public:
  /// `cube` has room for so many sweeps.
  RunningMean(HostBuffer cube, Index sweeps, Index sweep_bytes);

  /// Takes the sweep unless it has lost frames. Returns whether the cube is full.
  bool add(const LiveSlot& sweep);

  [[nodiscard]] const std::byte* cube() const { return cube_.get(); }
  /// Of the oldest sweep of a full cube.
  [[nodiscard]] FrameStamp first_frame() const;

 private:
  struct Place {
    /// That of its slot, or -1 while it is empty.
    Index number = -1;
    FrameStamp first_frame = {};
  };

  HostBuffer cube_;
  Index sweep_bytes_;
  std::vector<Place> places_;
  Index acquisition_ = 0;
};

}  // namespace centerburst
