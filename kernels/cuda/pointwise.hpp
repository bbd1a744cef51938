#pragma once

// The correlation engine's kernels around cuFFT. A launch covers at most 2^31 points.

#include <cuda_runtime_api.h>

#include "kernels/fourier.hpp"

namespace centerburst::cuda {

/// Copies images of `size` into the corners of arrays of `period`, and fills the rest with zeros.
void launch_embed(Images<const float> images, Plane size, Plane period, Index count, float2* arrays,
                  cudaStream_t stream);
/// Multiplies each array by the conjugate of `filter`, and divides it by its number of points.
void launch_filter(float2* arrays, const float2* filter, Index points, Index count,
                   cudaStream_t stream);
void launch_extract(const float2* arrays, const Correlation& sizes, Index count, Images<float> lags,
                    cudaStream_t stream);
void launch_scale(const float2* input, float2* output, Index points, float factor,
                  cudaStream_t stream);

}  // namespace centerburst::cuda
