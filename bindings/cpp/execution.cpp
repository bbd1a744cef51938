#include "bindings/cpp/execution.hpp"

#include "core/cores.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "kernels/cuda/device.hpp"

namespace centerburst {

bool is_available(BackendKind backend) {
  if (backend == BackendKind::cuda) return !cuda::why_unavailable();
  return backend == BackendKind::cpu || backend == BackendKind::reference;
}

void apply_execution(const Execution& execution, Options& run) {
  if (execution.threads < 0 || execution.threads > limits::threads) {
    fail(ErrorKind::config, "threads is {}, and must be 1 to {}, or 0 for one on each core.",
         execution.threads, limits::threads);
  }
  const BackendKind kind = execution.backend;
  if (kind == BackendKind::cuda) {
    if (const auto obstacle = cuda::why_unavailable())
      fail(ErrorKind::device, "the cuda backend cannot run: {}.", *obstacle);
    run.set("threads", {});
  } else if (kind == BackendKind::cpu || kind == BackendKind::reference) {
    run.set("threads", execution.threads > 0 ? execution.threads : available_threads());
  } else {
    fail(ErrorKind::config, "there is no backend {}.", static_cast<int>(kind));
  }
  run.set("backend", std::string(to_string(kind)));
}

Processor processor_here(BackendKind kind, Options run) {
  if (kind == BackendKind::cuda) run.set("gpu", Index{cuda::current_device()});
  return {kind, std::move(run)};
}

void require_current(const Processor& processor) {
  if (processor.kind() != BackendKind::cuda || cuda::current_device() == processor.gpu()) return;
  fail(ErrorKind::device,
       "this was set up on GPU {}, and the thread's is {}. Call cudaSetDevice first.",
       processor.gpu(), cuda::current_device());
}

}  // namespace centerburst
