#pragma once

#include "centerburst/live.hpp"
#include "core/index.hpp"

namespace centerburst {

/// Follows the numbers of a camera's frames.
class FrameCounter {
 public:
  explicit FrameCounter(const LiveOptions& options);

  /// Gives the stamp a number if it has none, and returns how many frames were lost before it.
  Index count(FrameStamp& stamp);
  /// The next frame may have any number.
  void restart() { is_free_ = true; }

 private:
  Index period_;
  Index expected_;
  bool is_free_;
};

}  // namespace centerburst
