#pragma once

#include "core/function_ref.hpp"
#include "core/index.hpp"
#include "core/process_bound.hpp"

namespace centerburst {

/// Threads that wait for work, so that a call neither starts one nor allocates. Each pool belongs
/// to one object: a process that has none at work can then unload the library, or fork. The child
/// has none of the threads, and starts its own when it needs them.
class ThreadPool {
 public:
  /// The thread that calls it is worker 0.
  explicit ThreadPool(Index workers);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] Index workers() const { return workers_; }

  /// Runs `work` once on each of the first `count` workers, and then throws the first exception.
  void on_each_worker(Index count, FunctionRef<void(Index worker)> work);

  /// Does each item once, in ascending order of their starts. An exception drops the rest.
  void for_each(Index items, FunctionRef<void(Index worker, Index item)> work);

 private:
  class Threads;

  Index workers_;
  ProcessBound<Threads> threads_;
};

}  // namespace centerburst
