#include "kernels/cuda/fused/kernel.cuh"

namespace centerburst::cuda::fused {

const void* kernel_for_long(int length, Variant variant) {
  return select_kernel<2 * max_short_length, max_length>(length, variant);
}

}  // namespace centerburst::cuda::fused
