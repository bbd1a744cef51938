#pragma once

#include "centerburst/execution.hpp"
#include "core/index.hpp"

namespace centerburst {

/// An Execution that can run here, bound to the GPU that was current when it was made.
class Processor {
 public:
  explicit Processor(const Execution& execution);

  [[nodiscard]] BackendKind kind() const { return kind_; }
  /// Those that compute on the host.
  [[nodiscard]] Index threads() const { return threads_; }

  /// For a caller's thread, whose choice of GPU is not ours to change.
  void require_current() const;
  /// For a thread of our own.
  void make_current() const;

 private:
  BackendKind kind_;
  Index threads_ = 1;
  int device_ = 0;
};

}  // namespace centerburst
