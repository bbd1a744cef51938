#include "library/execution.hpp"

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/parallel.hpp"
#include "kernels/cuda/device.hpp"

namespace centerburst {

bool is_available(BackendKind backend) {
  if (backend == BackendKind::cuda) return !cuda::why_unavailable();
  return backend == BackendKind::cpu || backend == BackendKind::reference;
}

Processor::Processor(const Execution& execution) : kind_(execution.backend) {
  if (execution.threads < 0 || execution.threads > limits::threads) {
    fail(ErrorKind::config, "threads is {}, and must be 1 to {}, or 0 for one on each core.",
         execution.threads, limits::threads);
  }
  if (kind_ == BackendKind::cpu || kind_ == BackendKind::reference) {
    threads_ = execution.threads > 0 ? execution.threads : available_threads();
    return;
  }
  if (kind_ != BackendKind::cuda)
    fail(ErrorKind::config, "there is no backend {}.", static_cast<int>(kind_));
  if (const auto obstacle = cuda::why_unavailable())
    fail(ErrorKind::device, "the cuda backend cannot run: {}.", *obstacle);
  device_ = cuda::current_device();
}

void Processor::require_current() const {
  if (kind_ != BackendKind::cuda || cuda::current_device() == device_) return;
  fail(ErrorKind::device,
       "this was set up on GPU {}, and the thread's is {}. Call cudaSetDevice first.", device_,
       cuda::current_device());
}

void Processor::make_current() const {
  if (kind_ == BackendKind::cuda) cuda::use_device(device_);
}

}  // namespace centerburst
