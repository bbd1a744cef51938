#include "kernels/cuda/pixel_weights.cuh"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

constexpr int weights_per_block = 256;

__global__ void fill_weights(Weights weights, const op::Weigh* ops, int samples) {
  const int i = blockIdx.x * weights_per_block + threadIdx.x;
  if (i >= samples) return;
  const Index row = blockIdx.y;
  const int zpd = weights.first_zpd + blockIdx.y;
  double main = 0;
  double phase = 0;
  op::multiply_weights(ops, weights.formula_count, samples, zpd, 0, i, 1, &main, &phase);
  weights.main[row * weights.pitch + i] = static_cast<float>(main);
  if (abs(i - zpd) <= weights.phase_reach) {
    weights.phase[row * (2 * weights.phase_reach + 1) + weights.phase_reach + i - zpd] =
        static_cast<float>(phase * phase_gain(samples, segment_reach(weights, samples, zpd)));
  }
}

}  // namespace

void launch_fill_weights(const Weights& weights, const op::Weigh* ops, int samples, int zpd_count,
                         cudaStream_t stream) {
  const dim3 grid(static_cast<unsigned>(ceil_div(samples, weights_per_block)), zpd_count);
  fill_weights<<<grid, weights_per_block, 0, stream>>>(weights, ops, samples);
  check_launch();
}

}  // namespace centerburst::cuda
