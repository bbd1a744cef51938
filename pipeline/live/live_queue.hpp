#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "centerburst/live.hpp"
#include "core/host_buffer.hpp"
#include "core/stopwatch.hpp"

namespace centerburst {

/// A ring of buffers that one thread fills and a thread of its own empties.
class LiveQueue {
 public:
  struct Slot {
    HostBuffer samples;
    Index number = 0;
    Stopwatch since_complete = {};
  };

  LiveQueue(std::vector<Slot> slots, std::function<void(const Slot&)> consume);
  LiveQueue(const LiveQueue&) = delete;
  LiveQueue& operator=(const LiveQueue&) = delete;
  ~LiveQueue();

  /// The buffer for the next cube or line, or null if that is to be dropped.
  Slot* claim(Overflow overflow);
  /// Hands on the one that was claimed last.
  void submit();
  void drain();
  /// Counts a frame. Like `claim` and `drain`, it throws what `consume` has thrown.
  void count_frame();
  [[nodiscard]] LiveCounts counts() const;

 private:
  void serve();
  /// The caller holds the lock.
  void require_health() const;

  std::vector<Slot> slots_;

  std::function<void(const Slot&)> consume_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  LiveCounts counts_;
  Index submitted_ = 0;
  bool is_closing_ = false;
  std::exception_ptr failure_;
  std::jthread thread_{[this] { serve(); }};
};

}  // namespace centerburst
