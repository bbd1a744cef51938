#include "pipeline/live/live_queue.hpp"

#include "core/error.hpp"

namespace centerburst {

LiveQueue::LiveQueue(std::vector<Slot> slots, std::function<void(const Slot&)> consume)
    : slots_(std::move(slots)), consume_(std::move(consume)) {}

LiveQueue::~LiveQueue() {
  const std::scoped_lock lock(mutex_);
  is_closing_ = true;
  changed_.notify_all();
}

void LiveQueue::require_health() const {
  if (failure_) std::rethrow_exception(failure_);
  if (std::this_thread::get_id() == thread_.get_id())
    fail(ErrorKind::config, "a handler cannot call push or finish, which would wait for it.");
}

LiveQueue::Slot* LiveQueue::claim(Overflow overflow) {
  std::unique_lock lock(mutex_);
  const auto has_room = [&] {
    return failure_ || submitted_ - counts_.delivered < std::ssize(slots_);
  };
  if (!has_room() && overflow == Overflow::drop) {
    ++counts_.dropped;
    return nullptr;
  }
  if (!has_room()) ++counts_.blocked;
  changed_.wait(lock, has_room);
  require_health();
  Slot& slot = slots_[submitted_ % slots_.size()];
  slot.number = submitted_ + counts_.dropped;
  return &slot;
}

void LiveQueue::submit() {
  const std::scoped_lock lock(mutex_);
  slots_[submitted_++ % slots_.size()].since_complete.lap();
  changed_.notify_all();
}

void LiveQueue::drain() {
  std::unique_lock lock(mutex_);
  require_health();
  changed_.wait(lock, [&] { return failure_ || counts_.delivered == submitted_; });
  require_health();
}

void LiveQueue::count_frame() {
  const std::scoped_lock lock(mutex_);
  require_health();
  ++counts_.frames;
}

LiveCounts LiveQueue::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

void LiveQueue::serve() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return is_closing_ || counts_.delivered < submitted_; });
    if (counts_.delivered == submitted_) return;
    const Slot& slot = slots_[counts_.delivered % slots_.size()];
    std::exception_ptr failure;
    lock.unlock();
    try {
      consume_(slot);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    if (!failure) ++counts_.delivered;
    changed_.notify_all();
  }
}

}  // namespace centerburst
