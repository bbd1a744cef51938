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
    Index lost;
    /// Whether the counter was reset during a pause.
    bool is_reset;
  };

  /// Gives the stamp a number if it has none.
  Step count(FrameStamp& stamp);
  /// The frame of that number is due, or else any.
  void restart(std::optional<Index> next);
  /// The next number may go back.
  void pause() { is_paused_ = true; }

 private:
  Index period_;
  Index expected_ = 0;
  bool is_free_ = true;
  bool is_paused_ = false;
};

}  // namespace centerburst
