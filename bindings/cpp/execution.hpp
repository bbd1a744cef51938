#pragma once

#include "centerburst/execution.hpp"
#include "pipeline/processor.hpp"

namespace centerburst {

/// Refuses an Execution that cannot run here. Gives `run` its backend and threads.
void apply_execution(const Execution& execution, Options& run);

/// For `cuda`, on the GPU that is the calling thread's now.
Processor processor_here(BackendKind kind, Options run);

/// A caller's choice of GPU is not ours to change, so this refuses another than the processor's.
void require_current(const Processor& processor);

}  // namespace centerburst
