#pragma once

#include "pipeline/live/frame_format.hpp"
#include "pipeline/live/live_queue.hpp"

namespace centerburst {

/// Sorts a camera's frames into the slots of a LiveQueue, on the thread that pushes them.
class FrameCollector {
 public:
  virtual ~FrameCollector() = default;

  /// Takes the frame that comes after `lost` others. Returns false if it was needed for a slot for
  /// which the queue had no room.
  virtual bool add(const std::byte* buffer, const FrameStamp& stamp, Index lost) = 0;
  /// These are as in Live, but do not wait for deliveries.
  virtual void abandon_sweep() = 0;
  virtual void abandon_cube() = 0;
  /// Returns whether later frames go on from the earlier ones.
  virtual bool finish() = 0;
};

}  // namespace centerburst
