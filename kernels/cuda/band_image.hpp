#pragma once

#include "centerburst/execution.hpp"
#include "core/index.hpp"
#include "kernels/band_measure.hpp"

namespace centerburst::cuda {

/// Measures so many spectra of `floats` each into `image`. Both lie in device memory.
void enqueue_band_image(const BandMeasure& measure, const float* spectra, Index floats,
                        Index pixels, float* image, CudaStream stream);

}  // namespace centerburst::cuda
