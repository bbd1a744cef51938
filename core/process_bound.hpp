#pragma once

#include <memory>

#include "core/index.hpp"

namespace centerburst {

/// Counts the forks that led to this process, since the first call. It is cheaper than getpid.
Index process_generation();

/// Owns an object with threads. A forked child gets a copy without them, whose use or destruction
/// would wait for ever, so there it is never touched.
template <class T>
class ProcessBound {
 public:
  explicit ProcessBound(std::unique_ptr<T> object) : object_(std::move(object)) {}
  ProcessBound(const ProcessBound&) = delete;
  ProcessBound& operator=(const ProcessBound&) = delete;
  ~ProcessBound() { reset(nullptr); }

  [[nodiscard]] bool is_inherited() const { return generation_ != process_generation(); }

  void reset(std::unique_ptr<T> object) {
    if (is_inherited()) std::ignore = object_.release();
    object_ = std::move(object);
    generation_ = process_generation();
  }

  T& operator*() const { return *object_; }
  T* operator->() const { return object_.get(); }

 private:
  std::unique_ptr<T> object_;
  Index generation_ = process_generation();
};

}  // namespace centerburst
