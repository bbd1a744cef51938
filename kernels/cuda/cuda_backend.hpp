#pragma once

// The CUDA backend as the rest of the program sees it: without CUDA's headers.

#include <memory>

#include "kernels/backend.hpp"
#include "kernels/cuda/device.hpp"
#include "kernels/program.hpp"

namespace centerburst::cuda {

/// The points in a batch of cuFFT's transforms. cuFFT picks its algorithm by the batch, so the
/// batch is fixed and the last one padded; otherwise a pixel's bits could depend on the tile size.
inline constexpr Index batch_points = Index{1} << 22;

enum class Path {
  fastest,  ///< the fused kernel where there is one
  cufft,
};

/// The backend must be available. With a cap it uses no more shared memory than a smaller GPU has.
std::unique_ptr<Backend> make_backend(const Program& program, Path path,
                                      std::optional<Index> shared_cap_bytes = {});

}  // namespace centerburst::cuda
