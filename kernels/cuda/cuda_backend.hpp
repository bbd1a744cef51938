#pragma once

// The CUDA backend as the rest of the program sees it: without CUDA's headers.

#include <memory>
#include <optional>
#include <string>

#include "core/backend.hpp"
#include "core/program.hpp"

namespace centerburst::cuda {

/// The points in a batch of cuFFT's transforms. cuFFT picks its algorithm by the batch, so the
/// batch is fixed and the last one padded; otherwise a pixel's bits could depend on the tile size.
inline constexpr Index batch_points = Index{1} << 22;

/// Why the backend cannot run here, or nothing if it can. Does not create a context.
std::optional<std::string> why_unavailable();

/// Whether kernels on the current GPU can use the address as their own. There must be one.
bool is_device_memory(const void* address);

enum class Path {
  fastest,  ///< the fused kernel where there is one
  cufft,
};

/// Uses the first visible GPU. The backend must be available.
std::unique_ptr<Backend> make_backend(const Program& program, Path path);

}  // namespace centerburst::cuda
