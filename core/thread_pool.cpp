#include "core/thread_pool.hpp"

#include <utility>

namespace centerburst {

ThreadPool::ThreadPool(Index workers) {
  try {
    for (Index worker = 1; worker < workers; ++worker)
      threads_.emplace_back([this, worker] { serve(worker); });
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  const std::scoped_lock lock(mutex_);
  round_ = -1;
  changed_.notify_all();
}

void ThreadPool::run(Index items, Work work) {
  if (items == 1) return work(0, 0);
  std::unique_lock lock(mutex_);
  work_ = &work;
  items_ = items;
  next_ = 0;
  busy_ = std::ssize(threads_);
  ++round_;
  changed_.notify_all();
  lock.unlock();
  take_items(0);
  lock.lock();
  changed_.wait(lock, [&] { return busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::serve(Index worker) {
  std::unique_lock lock(mutex_);
  for (Index done = 0;; ++done) {
    changed_.wait(lock, [&] { return round_ != done; });
    if (round_ < 0) return;
    lock.unlock();
    take_items(worker);
    lock.lock();
    if (--busy_ == 0) changed_.notify_all();
  }
}

void ThreadPool::take_items(Index worker) {
  try {
    for (Index item = next_++; item < items_; item = next_++) (*work_)(worker, item);
  } catch (...) {
    next_ = items_;
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
  }
}

}  // namespace centerburst
