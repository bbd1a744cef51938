#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "core/function_ref.hpp"
#include "core/index.hpp"

namespace centerburst {

/// Threads that wait for work, so that a call neither starts one nor allocates.
class ThreadPool {
 public:
  using Work = FunctionRef<void(Index worker, Index item)>;

  /// The thread that calls `run` is worker 0.
  explicit ThreadPool(Index workers);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] Index workers() const { return std::ssize(threads_) + 1; }

  /// Does each item once. The first exception drops the rest, and is thrown again here.
  void run(Index items, Work work);

 private:
  void serve(Index worker);
  void take_items(Index worker);
  void stop();

  std::mutex mutex_;
  std::condition_variable changed_;
  const Work* work_ = nullptr;
  Index items_ = 0;
  std::atomic<Index> next_ = 0;
  /// Counts the calls of `run`, and is negative once the pool ends.
  Index round_ = 0;
  Index busy_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace centerburst
