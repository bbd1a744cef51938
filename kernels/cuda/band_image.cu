// An image of spectra that stay on the GPU. A warp takes each pixel.

#include "kernels/cuda/band_image.hpp"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

constexpr int band_lanes = 32;
constexpr int band_pixels_per_block = 8;

struct WarpSum {
  template <class Term>
  __device__ float operator()(int count, const Term& term) const {
    float sum = 0;
    for (int i = threadIdx.x; i < count; i += band_lanes) sum += term(i);
    for (int distance = band_lanes / 2; distance > 0; distance /= 2)
      sum += __shfl_xor_sync(~0U, sum, distance);
    return sum;
  }
};

__global__ void measure_bands(BandMeasure measure, const float* spectra, Index floats, Index pixels,
                              float* image) {
  const Index pixel = Index{blockIdx.x} * band_pixels_per_block + threadIdx.y;
  if (pixel >= pixels) return;
  const float value = measure.of(spectra + pixel * floats, WarpSum());
  if (threadIdx.x == 0) image[pixel] = value;
}

}  // namespace

void enqueue_band_image(const BandMeasure& measure, const float* spectra, Index floats,
                        Index pixels, float* image, CudaStream stream) {
  measure_bands<<<static_cast<unsigned>(ceil_div(pixels, band_pixels_per_block)),
                  dim3(band_lanes, band_pixels_per_block), 0, stream>>>(measure, spectra, floats,
                                                                        pixels, image);
  check_launch();
}

}  // namespace centerburst::cuda
