#include "kernels/cuda/fused/kernel.cuh"

namespace centerburst::cuda::fused {

const void* kernel_for_short(int length, Variant variant) {
  return select_kernel<min_length, max_short_length>(length, variant);
}

}  // namespace centerburst::cuda::fused
