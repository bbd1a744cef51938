#pragma once

#include <unistd.h>

#include <memory>

namespace centerburst {

/// Owns an object with threads. A forked child gets a copy without them, whose use or destruction
/// would wait for ever, so there it is never touched.
template <class T>
class ProcessBound {
 public:
  explicit ProcessBound(std::unique_ptr<T> object) : object_(std::move(object)) {}
  ProcessBound(const ProcessBound&) = delete;
  ProcessBound& operator=(const ProcessBound&) = delete;
  ~ProcessBound() { reset(nullptr); }

  [[nodiscard]] bool is_inherited() const { return process_ != getpid(); }

  void reset(std::unique_ptr<T> object) {
    if (is_inherited()) std::ignore = object_.release();
    object_ = std::move(object);
    process_ = getpid();
  }

  T* operator->() const { return object_.get(); }

 private:
  std::unique_ptr<T> object_;
  pid_t process_ = getpid();
};

}  // namespace centerburst
