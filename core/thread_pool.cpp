#include "core/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace centerburst {

/// All workers but the first.
class ThreadPool::Threads {
 public:
  explicit Threads(Index workers) {
    try {
      for (Index worker = 1; worker < workers; ++worker)
        threads_.emplace_back([this, worker] { serve(worker); });
    } catch (...) {
      stop();
      throw;
    }
  }

  ~Threads() { stop(); }

  void run(Index count, FunctionRef<void(Index)> work) {
    std::unique_lock lock(mutex_);
    work_ = &work;
    count_ = count;
    busy_ = count - 1;
    ++round_;
    lock.unlock();
    started_.notify_all();
    work_as(0);
    lock.lock();
    finished_.wait(lock, [&] { return busy_ == 0; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void stop() {
    const std::scoped_lock lock(mutex_);
    round_ = -1;
    started_.notify_all();
  }

  void serve(Index worker) {
    std::unique_lock lock(mutex_);
    for (Index seen = 0;;) {
      started_.wait(lock, [&] { return round_ != seen; });
      seen = round_;
      if (seen < 0) return;
      if (worker >= count_) continue;
      lock.unlock();
      work_as(worker);
      lock.lock();
      if (--busy_ == 0) finished_.notify_one();
    }
  }

  void work_as(Index worker) {
    try {
      (*work_)(worker);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
  }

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

ThreadPool::ThreadPool(Index workers)
    : workers_(std::max<Index>(workers, 1)), threads_(std::make_unique<Threads>(workers)) {}

ThreadPool::~ThreadPool() = default;

void ThreadPool::on_each_worker(Index count, FunctionRef<void(Index)> work) {
  if (count < 1) return;
  if (count == 1) return work(0);
  if (threads_.is_inherited()) threads_.reset(std::make_unique<Threads>(workers_));
  threads_->run(count, work);
}

void ThreadPool::for_each(Index items, FunctionRef<void(Index, Index)> work) {
  std::atomic<Index> next = 0;
  on_each_worker(std::min(items, workers()), [&](Index worker) {
    try {
      for (Index item = next++; item < items; item = next++) work(worker, item);
    } catch (...) {
      next = items;
      throw;
    }
  });
}

}  // namespace centerburst
