// Everything after cuFFT in one kernel. It reads only the bins that the crop keeps.

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/packing.cuh"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

constexpr unsigned block_size = 256;
/// Enough loads in flight to fill the memory's pipeline.
constexpr unsigned bins_per_thread = 4;

/// Moves the origin of bin k from sample 0 to the ZPD. Between X and P that cancels.
__device__ __noinline__ Complex about_zpd(Complex x, int k, int zpd, int length) {
  Complex turn;
  sincospif(2.0 * (Index{k} * zpd % length) / length, &turn.im, &turn.re);
  return x * turn;
}

__global__ void __launch_bounds__(block_size)
    unpack(AfterFft after, const float2* __restrict__ all_packed, int length,
           const Scaling* __restrict__ scalings, unsigned total, float* __restrict__ spectra) {
  Registers<float2, bins_per_thread> bins;
  Registers<float2, bins_per_thread> mirrors;
  Registers<Scaling, bins_per_thread> scaling;
  const unsigned first = blockIdx.x * block_size * bins_per_thread + threadIdx.x;
  unrolled<bins_per_thread>([&](int i) {
    const unsigned position = min(first + i * block_size, total - 1);
    const unsigned pixel = position / after.bins;
    const int k = after.first_bin + position % after.bins;
    const float2* packed = all_packed + Index{pixel} * length;
    bins[i] = packed[k];
    mirrors[i] = packed[k == 0 ? 0 : length - k];
    scaling[i] = scalings[pixel];
  });
  unrolled<bins_per_thread>([&](int i) {
    const Index position = first + i * block_size;
    if (position >= total) return;
    const Unpacked bin({bins[i].x, bins[i].y}, {mirrors[i].x, mirrors[i].y});
    const float factor = scaling[i].factor / 2;
    if (after.bin_value == BinValue::magnitude) {
      spectra[position] = bin.magnitude() * factor;
    } else if (after.bin_value == BinValue::projection && !scaling[i].phase_is_zero &&
               bin.phase_norm() > smallest_norm) {
      spectra[position] = bin.projection() * factor;
    } else {
      const int k = after.first_bin + static_cast<unsigned>(position) % after.bins;
      const Complex x = about_zpd(bin.x, k, scaling[i].zpd, length);
      if (after.bin_value == BinValue::complex) spectra[2 * position + 1] = x.im * factor;
      spectra[after.bin_value == BinValue::complex ? 2 * position : position] = x.re * factor;
    }
  });
}

}  // namespace

void launch_after_fft(const AfterFft& after, const float2* packed, int length,
                      const Scaling* scalings, Index pixels, float* spectra, cudaStream_t stream) {
  // A batch has no more bins than the longest transform, so 32 bits count them.
  const auto total = static_cast<unsigned>(pixels * after.bins);
  const auto blocks = static_cast<unsigned>(ceil_div(total, block_size * bins_per_thread));
  unpack<<<blocks, block_size, 0, stream>>>(after, packed, length, scalings, total, spectra);
  check_launch();
}

}  // namespace centerburst::cuda
