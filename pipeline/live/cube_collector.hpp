#pragma once

#include "pipeline/live/frame_collector.hpp"

namespace centerburst {

/// For a staring camera. A slot takes a cube, or one sweep unless cubes are delivered.
class CubeCollector final : public FrameCollector {
 public:
  /// `queue` must outlive this.
  CubeCollector(const FrameFormat& format, const LiveOptions& options, LiveQueue& queue);

  static Index frames_per_slot(const LiveOptions& options) {
    return options.frames * (options.deliver == Deliver::cubes ? options.sweeps : 1);
  }

  bool add(const std::byte* buffer, const FrameStamp& stamp, Index lost) override;
  void abandon_sweep() override;
  void abandon_cube() override;
  bool finish() override;

 private:
  void skip(Index lost);
  void open();
  void advance(Index frames);

  FrameFormat format_;
  LiveOptions options_;
  LiveQueue& queue_;
  Index slot_frames_;
  /// Null while a cube is dropped.
  LiveSlot* slot_ = nullptr;
  /// Of that: the frames that have come or were lost, and the place of the one it has as its first.
  Index filled_ = 0;
  Index first_place_ = 0;
  Index sweep_ = 0;
  Index acquisition_ = 0;
};

/// Gives each lost frame the samples of the last one before it, or else of the first.
void fill_gaps(LiveSlot& slot, Index frame_bytes);

}  // namespace centerburst
