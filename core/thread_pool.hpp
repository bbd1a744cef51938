#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "core/function_ref.hpp"
#include "core/index.hpp"

namespace centerburst {

/// Threads that wait for work, so that a call neither starts one nor allocates. Each pool belongs
/// to one object: a process that has none at work can then fork, or unload the library.
class ThreadPool {
 public:
  /// The thread that calls it is worker 0.
  explicit ThreadPool(Index workers);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] Index workers() const { return std::ssize(threads_) + 1; }

  /// Runs `work` once on each of the first `count` workers, and then throws the first exception.
  void on_each_worker(Index count, FunctionRef<void(Index worker)> work);

  /// Does each item once, in ascending order of their starts. An exception drops the rest.
  void for_each(Index items, FunctionRef<void(Index worker, Index item)> work);

 private:
  void serve(Index worker);
  void work_as(Index worker);
  void stop();

  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  const FunctionRef<void(Index)>* work_ = nullptr;
  Index count_ = 0;
  /// Counts the calls, and is negative once the pool ends.
  Index round_ = 0;
  Index busy_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace centerburst
