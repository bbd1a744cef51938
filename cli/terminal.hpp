#pragma once

#include <mutex>
#include <string>

#include "core/stopwatch.hpp"
#include "pipeline/monitor.hpp"

namespace centerburst::cli {

/// While it lives, Ctrl-C cancels the job cleanly, and a long job shows its progress on standard
/// error if that is a terminal.
class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  Monitor monitor();

 private:
  void show(std::string_view activity, double fraction);

  std::mutex mutex_;
  std::string activity_;
  Stopwatch since_activity_began_;
  Stopwatch since_shown_;
  bool has_shown_ = false;
};

}  // namespace centerburst::cli
