#include "kernels/cuda/cufft_plan.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "kernels/cuda/cuda_backend.hpp"

namespace centerburst::cuda {
namespace {

void check_cufft(cufftResult status, const char* action) {
  if (status == CUFFT_SUCCESS) return;
  // A plan that finds no room for its kernels reports an internal error.
  if (status == CUFFT_ALLOC_FAILED || status == CUFFT_INTERNAL_ERROR)
    throw DeviceMemoryError(fmt::format(
        "cuFFT failed to {} (code {}). Free some of the GPU's memory, or use --backend cpu.",
        action, static_cast<int>(status)));
  fail(ErrorKind::device, "cuFFT failed to {} (code {}). Use --backend cpu to run without the GPU.",
       action, static_cast<int>(status));
}

}  // namespace

CufftPlan::CufftPlan(const Shape& shape) {
  std::vector<int> lengths;
  for (const Index length : shape) {
    if (length > 1) lengths.push_back(static_cast<int>(length));
  }
  if (lengths.empty()) lengths.push_back(1);
  check_cufft(
      cufftPlanMany(&handle_, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1, 0,
                    nullptr, 1, 0, CUFFT_C2C, static_cast<int>(batch_for(volume(shape)))),
      "plan the transform");
}

Index CufftPlan::batch_for(Index points) { return std::max<Index>(batch_points / points, 1); }

void CufftPlan::enqueue(const float2* input, float2* output, Direction direction,
                        cudaStream_t stream) const {
  check_cufft(cufftSetStream(handle_, stream), "take its stream");
  check_cufft(cufftExecC2C(handle_, const_cast<float2*>(input), output,
                           direction == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE),
              "transform");
}

}  // namespace centerburst::cuda
