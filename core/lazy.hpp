#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <utility>

namespace centerburst {

/// A value that is made when it is first needed, by whichever thread comes first.
template <class T>
class Lazy {
 public:
  explicit Lazy(std::function<T()> make) : make_(std::move(make)) {}

  const T& get() const {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_.emplace(make_());
    return *value_;
  }

 private:
  std::function<T()> make_;
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace centerburst
