#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "centerburst/live.hpp"
#include "core/host_buffer.hpp"
#include "core/stopwatch.hpp"

namespace centerburst {

/// The frames of a cube, a sweep or a line.
struct LiveSlot {
  HostBuffer samples;
  /// For a staring camera, whether each frame has come.
  std::vector<bool> has_frame = {};
  Stopwatch since_complete = {};
  /// These are as in a Delivery.
  Index number = 0;
  Index recipe = 0;
  Index sweep = 0;
  Index lost_frames = 0;
  FrameStamp first_frame = {};
  FrameStamp last_frame = {};
  /// Counts the abandoned cubes. The sweeps of a running mean all have the same.
  Index acquisition = 0;
};

/// A ring of slots that one thread fills and a thread of its own empties.
class LiveQueue {
 public:
  /// Returns whether it has made a delivery of the slot.
  using Consumer = std::function<bool(LiveSlot&)>;

  /// `next_recipe` gives the number of the recipe for each slot that is claimed.
  LiveQueue(std::vector<LiveSlot> slots, std::function<Index()> next_recipe, Consumer consume);
  LiveQueue(const LiveQueue&) = delete;
  LiveQueue& operator=(const LiveQueue&) = delete;
  ~LiveQueue();

  /// The slot for the next cube or line, or null if that is dropped. It need not be submitted.
  LiveSlot* claim(Overflow overflow);
  /// Hands on the one that was claimed last.
  void submit();
  /// For cubes or lines that cannot be made at all.
  void drop(Index count);
  void drain();
  /// Counts a frame, and those lost before it.
  void count_frame(Index lost);
  /// Throws what the consumer has thrown, as `claim`, `drain` and `count_frame` do.
  void check() const;
  [[nodiscard]] LiveCounts counts() const;

 private:
  void serve();
  /// The caller holds the lock.
  void require_health() const;

  std::vector<LiveSlot> slots_;
  std::function<Index()> next_recipe_;
  Consumer consume_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  LiveCounts counts_;
  Index submitted_ = 0;
  Index consumed_ = 0;
  bool is_closing_ = false;
  std::exception_ptr failure_;
  std::jthread thread_{[this] { serve(); }};
};

}  // namespace centerburst
