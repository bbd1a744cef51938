// Apart from the kernels for floats, so that the two compile side by side.

#include "kernels/cuda/fused/kernel.cuh"

namespace centerburst::cuda {

FusedKernel fused_kernel_for_integers(int samples, int length) {
  return fused::select_kernel<std::uint16_t>(samples, length);
}

}  // namespace centerburst::cuda
