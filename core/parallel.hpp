#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "core/index.hpp"

namespace centerburst {

/// The cores that this process may run on.
Index available_threads();
/// Names those cores, as a key that processes can compare.
std::string describe_cores();
/// From now on, counts only a share of them: so many processes run there.
void share_cores(Index processes);

/// Hands out the numbers from 0 to count - 1, each once, to the workers that ask.
class WorkQueue {
 public:
  explicit WorkQueue(Index count) : count_(count) {}

  std::optional<Index> next() {
    const Index number = next_++;
    return number < count_ ? std::optional(number) : std::nullopt;
  }

  void abandon() { next_ = count_; }

 private:
  Index count_;
  std::atomic<Index> next_ = 0;
};

/// Runs `work(worker, queue)` on `workers` threads, this one included, over a queue of `items`.
/// The first exception empties the queue and is thrown again when all threads have returned.
void run_workers(Index workers, Index items, const std::function<void(Index, WorkQueue&)>& work);

}  // namespace centerburst
