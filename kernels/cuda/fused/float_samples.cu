#include "kernels/cuda/fused/kernel.cuh"

namespace centerburst::cuda {

FusedKernel fused_kernel_for_floats(int samples, int length) {
  return fused::select_kernel<float>(samples, length);
}

}  // namespace centerburst::cuda
