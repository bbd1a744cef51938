#include "library/execution.hpp"

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/parallel.hpp"
#include "kernels/cuda/cuda_backend.hpp"

namespace centerburst {

bool is_available(BackendKind backend) {
  return backend != BackendKind::cuda || !cuda::why_unavailable();
}

Index checked_threads(const Execution& execution) {
  if (execution.threads < 0 || execution.threads > limits::threads) {
    fail(ErrorKind::config, "threads is {}, and must be 1 to {}, or 0 for one on each core.",
         execution.threads, limits::threads);
  }
  if (execution.backend != BackendKind::cuda)
    return execution.threads > 0 ? execution.threads : available_threads();
  if (const auto obstacle = cuda::why_unavailable())
    fail(ErrorKind::device, "the cuda backend cannot run: {}.", *obstacle);
  return 1;
}

}  // namespace centerburst
