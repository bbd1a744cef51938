// Notes what the warnings need of a run on device memory, so that the run need not wait.

#include "centerburst/flags.hpp"
#include "kernels/cuda/device.hpp"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

constexpr int digest_threads = 1024;

/// All threads of the block call it. It stops at the first value that is a number.
__device__ bool has_number(const float* values, Index count) {
  constexpr int per_thread = 4;
  for (Index first = 0; first < count; first += per_thread * digest_threads) {
    bool found = false;
    for (int i = 0; i < per_thread; ++i)
      found |= !isnan(values[min(first + i * digest_threads + threadIdx.x, count - 1)]);
    if (__syncthreads_or(found)) return true;
  }
  return false;
}

/// One block. It reads all spectra only if the whole sample is NaN.
__global__ void __launch_bounds__(digest_threads) write_digest(DigestRequest request) {
  const std::int32_t* zpd =
      request.zpd + first_kept(request.verdicts, request.sweeps) * request.sweep_stride;
  bool found = false;
  for (int i = threadIdx.x; i < request.sampled_pixels; i += digest_threads) {
    const std::uint32_t flags = request.flags[request.positions[2 * i]];
    request.digest[1 + 2 * i] =
        (flags & flag::unusable) == 0 ? zpd[request.positions[2 * i + 1]] : -1;
    request.digest[2 + 2 * i] = static_cast<std::int32_t>(flags);
    found |= (flags & (flag::not_finite | flag::undefined)) == 0;
  }
  found = __syncthreads_or(found);
  for (int i = 0; !found && i < request.sampled_pixels; ++i)
    found = has_number(request.spectra + request.positions[2 * i] * request.pixel_floats,
                       request.pixel_floats);
  found = found || has_number(request.spectra, request.pixels * request.pixel_floats);
  if (threadIdx.x == 0) request.digest[0] = found ? 1 : 0;
}

}  // namespace

void enqueue_digest(const DigestRequest& request, CudaStream stream) {
  write_digest<<<1, digest_threads, 0, stream>>>(request);
  check_launch();
}

void require_code_for_device() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, write_digest), "load this build's kernels");
}

}  // namespace centerburst::cuda
