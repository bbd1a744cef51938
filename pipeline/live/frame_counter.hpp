#pragma once

#include "centerburst/live.hpp"
#include "core/index.hpp"

namespace centerburst {

/// Follows the numbers of a camera's frames.
class FrameCounter {
 public:
  explicit FrameCounter(const LiveOptions& options);

  /// What lies between a frame and the one before it.
  struct Step {
    Index lost = 0;
    /// Whether the counter was reset during a pause.
    bool is_reset = false;
    /// Whether the frame comes before the one that is to begin a cube, and so belongs to none.
    bool is_early = false;
  };

  /// Gives the stamp a number if it has none.
  Step count(FrameStamp& stamp);
  /// The frame of that number begins anew, or else the next to come.
  void restart(std::optional<Index> next);
  /// The camera may reset its counter before the next frame.
  void pause() { is_paused_ = true; }

 private:
  enum class Due { any, first, next };

  /// From the number that is due. It is negative for a frame that lies behind.
  [[nodiscard]] Index distance_to(Index number) const;
  [[nodiscard]] bool shows_reset(Index number) const;

  Index period_;
  std::optional<Index> first_frame_;
  /// How far a frame can be early or late. With a period, any other step is a gap.
  Index most_behind_;
  Index expected_ = 0;
  /// For a frame without a number. It is the expected one, except after an early frame.
  Index following_ = 0;
  Due due_ = Due::any;
  bool is_paused_ = false;
};

}  // namespace centerburst
