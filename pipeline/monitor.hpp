#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <string_view>

#include "core/error.hpp"
#include "core/index.hpp"

namespace centerburst {

/// How a caller follows and stops the work.
struct Monitor {
  /// Is told what is being done and the fraction of it that is, by several threads at once. It may
  /// throw to end the work.
  std::function<void(std::string_view activity, double fraction)> on_progress = {};
  /// Once this is set, the work ends after the tiles in flight.
  const std::atomic<bool>* cancelled = nullptr;

  void stop_if_cancelled() const {
    if (cancelled != nullptr && *cancelled)
      fail(ErrorKind::cancelled, "interrupted. Any earlier output is as it was.");
  }
};

/// Adds up the work that threads report on one activity.
class Progress {
 public:
  Progress(const Monitor& monitor, std::string_view activity, Index total)
      : monitor_(monitor), activity_(activity), total_(static_cast<double>(total)) {}

  void advance(Index amount) {
    monitor_.stop_if_cancelled();
    if (!monitor_.on_progress || amount == 0) return;
    monitor_.on_progress(activity_, std::min(static_cast<double>(done_ += amount) / total_, 1.0));
  }

 private:
  const Monitor& monitor_;
  std::string_view activity_;
  double total_;
  std::atomic<Index> done_ = 0;
};

}  // namespace centerburst
