#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string_view>

#include "core/error.hpp"
#include "core/index.hpp"

namespace centerburst {

/// How a caller follows and stops a job.
struct Monitor {
  /// Called by one thread at a time with what is being done and the fraction of it that is.
  std::function<void(std::string_view, double)> on_progress = {};
  /// Once this is set, the job ends after the tiles in flight and publishes nothing.
  const std::atomic<bool>* cancelled = nullptr;
};

/// Adds up the work that threads report on one activity.
class Progress {
 public:
  Progress(const Monitor& monitor, std::string_view activity, Index total)
      : monitor_(monitor), activity_(activity), total_(total) {}

  void advance(Index amount) {
    if (monitor_.cancelled != nullptr && *monitor_.cancelled) {
      fail(ErrorKind::cancelled, "interrupted. Any earlier output is as it was.");
    }
    if (!monitor_.on_progress || amount == 0) return;
    const std::scoped_lock lock(mutex_);
    done_ += amount;
    monitor_.on_progress(activity_, static_cast<double>(done_) / static_cast<double>(total_));
  }

 private:
  const Monitor& monitor_;
  std::string_view activity_;
  Index total_;
  Index done_ = 0;
  std::mutex mutex_;
};

}  // namespace centerburst
