#pragma once

#include "centerburst/export.h"

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's own name

namespace centerburst {

/// A cudaStream_t, without CUDA's headers. Null is the default stream.
using CudaStream = CUstream_st*;

enum class BackendKind {
  cpu,        ///< float32 with SIMD
  cuda,       ///< float32 on the GPU that is current when the object is made
  reference,  ///< float64, rounded at the end; slow
};

/// What computes.
struct Execution {
  BackendKind backend = BackendKind::cpu;
  /// For `cpu` and `reference`. 0 is one for each core.
  int threads = 0;
};

/// False for `cuda` in a build without it, or on a machine without a GPU.
CENTERBURST_API bool is_available(BackendKind backend);

}  // namespace centerburst
