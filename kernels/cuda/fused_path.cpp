#include "kernels/cuda/fused_path.hpp"

#include <array>
#include <bit>
#include <vector>

#include "kernels/cpu/complex_fft.hpp"
#include "kernels/cuda/device.hpp"
#include "kernels/cuda/fused/layout.hpp"

namespace centerburst::cuda {
namespace {

/// [bin][thread] for the first step, then [bin][column] for the middle one.
std::vector<std::complex<float>> make_twiddles(int length) {
  const int threads = length / fused::values_per_thread;
  std::vector<std::complex<float>> table;
  for (int power = 0; power < fused::values_per_thread; ++power) {
    for (int thread = 0; thread < threads; ++thread)
      table.push_back(cpu::unit_root(Index{power} * thread, length));
  }
  for (int i = 0; i < threads; ++i) {
    table.push_back(cpu::unit_root(
        Index{i} / fused::last_radix_limit * (i % fused::last_radix_limit), threads));
  }
  return table;
}

}  // namespace

std::optional<FusedPath> FusedPath::make(SampleType type, int samples, int length) {
  if (!std::has_single_bit<unsigned>(length) || length < fused::min_length ||
      length > fused::max_length || samples > length) {
    return std::nullopt;
  }
  const FusedKernel kernel = type == SampleType::float32
                                 ? fused_kernel_for_floats(samples, length)
                                 : fused_kernel_for_integers(samples, length);
  int available = 0;
  check(
      cudaDeviceGetAttribute(&available, cudaDevAttrMaxSharedMemoryPerBlockOptin, current_device()),
      "describe itself");
  if (kernel.shared_bytes > available) return std::nullopt;
  return FusedPath(kernel, samples, length);
}

FusedPath::FusedPath(const FusedKernel& kernel, int samples, int length)
    : kernel_(kernel),
      weights_read_(fused::samples_per_thread(samples, length) * static_cast<int>(kernel.block.x)),
      twiddles_(upload<std::complex<float>>(make_twiddles(length))) {
  check(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             kernel.shared_bytes),
        "load a kernel");
}

void FusedPath::enqueue(BeforeFft before, AfterFft after, SampleRows rows, float* spectra,
                        cudaStream_t stream) const {
  const void* twiddles = twiddles_.get();
  std::array<void*, 5> arguments{&before, &after, &rows, &twiddles, &spectra};
  const auto blocks = static_cast<unsigned>(ceil_div(rows.pixels, kernel_.block.y));
  check(cudaLaunchKernel(kernel_.function, blocks, kernel_.block, arguments.data(),
                         kernel_.shared_bytes, stream),
        "start a kernel");
}

}  // namespace centerburst::cuda
