#include "pipeline/live/live_queue.hpp"

#include "core/error.hpp"

namespace centerburst {

LiveQueue::LiveQueue(std::vector<LiveSlot> slots, std::function<Index()> next_recipe,
                     Consumer consume)
    : slots_(std::move(slots)),
      next_recipe_(std::move(next_recipe)),
      consume_(std::move(consume)) {}

LiveQueue::~LiveQueue() {
  const std::scoped_lock lock(mutex_);
  is_closing_ = true;
  changed_.notify_all();
}

void LiveQueue::require_health() const {
  if (failure_) std::rethrow_exception(failure_);
  if (std::this_thread::get_id() == thread_.get_id())
    fail(ErrorKind::config,
         "a handler cannot call push, abandon or finish, which would wait for it.");
}

LiveSlot* LiveQueue::claim(Overflow overflow) {
  std::unique_lock lock(mutex_);
  const auto has_room = [&] { return failure_ || submitted_ - consumed_ < std::ssize(slots_); };
  if (!has_room() && overflow == Overflow::drop) {
    ++counts_.dropped;
    return nullptr;
  }
  if (!has_room()) ++counts_.blocked;
  changed_.wait(lock, has_room);
  require_health();
  LiveSlot& slot = slots_[submitted_ % slots_.size()];
  slot.number = submitted_ + counts_.dropped;
  lock.unlock();
  slot.recipe = next_recipe_();
  return &slot;
}

void LiveQueue::submit() {
  const std::scoped_lock lock(mutex_);
  slots_[submitted_++ % slots_.size()].since_complete.lap();
  changed_.notify_all();
}

void LiveQueue::drop(Index count) {
  const std::scoped_lock lock(mutex_);
  counts_.dropped += count;
}

void LiveQueue::drain() {
  std::unique_lock lock(mutex_);
  require_health();
  changed_.wait(lock, [&] { return failure_ || consumed_ == submitted_; });
  require_health();
}

void LiveQueue::count_frame(Index lost) {
  const std::scoped_lock lock(mutex_);
  require_health();
  ++counts_.frames;
  counts_.lost_frames += lost;
}

void LiveQueue::check() const {
  const std::scoped_lock lock(mutex_);
  require_health();
}

LiveCounts LiveQueue::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

void LiveQueue::serve() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return is_closing_ || consumed_ < submitted_; });
    if (consumed_ == submitted_) return;
    LiveSlot& slot = slots_[consumed_ % slots_.size()];
    std::exception_ptr failure;
    bool is_delivered = false;
    lock.unlock();
    try {
      is_delivered = consume_(slot);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    ++consumed_;
    if (is_delivered) ++counts_.delivered;
    changed_.notify_all();
  }
}

}  // namespace centerburst
