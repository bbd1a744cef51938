// The ops that run one at a time in float64.

#include "kernels/cuda/pixel_group.cuh"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

// A thread writes only the samples that it also reads, so only a survey has to wait for the others.
template <class Body>
__device__ void for_own_samples(int samples, const Body& body) {
  for (int i = threadIdx.x; i < samples; i += blockDim.x) body(i);
}

__device__ void subtract_fit(double* x, int samples, const double* basis, int order) {
  for (int degree = 0; degree <= order; ++degree, basis += samples) {
    double component = 0;
    for_own_samples(samples, [&](int i) { component += x[i] * basis[i]; });
    component = group_reduce(component, [](double a, double b) { return a + b; });
    for_own_samples(samples, [&](int i) { x[i] -= component * basis[i]; });
  }
}

__device__ Survey<double> survey_shared(const double* x, int first, int last) {
  group_sync();
  const Survey<double> result = survey(x, first, last);
  group_sync();
  return result;
}

template <class Sample>
__global__ void __launch_bounds__(max_group_size)
    run_head(Head head, Rows rows, double* scratch, float* all_output) {
  const Index pixel = group_pixel();
  if (pixel >= rows.pixels) return;
  const int samples = rows.samples;
  const Sample* row = static_cast<const Sample*>(rows.data) + pixel * samples;
  double* x = scratch + pixel * samples;
  float* output = all_output + pixel * samples;

  for_own_samples(samples, [&](int i) { x[i] = row[i]; });
  std::uint32_t flags = survey_shared(x, 0, samples - 1).stats().flags(head.saturation_level);
  const bool usable = (flags & flag::unusable) == 0;
  int zpd = head.fallback_zpd;
  for (int number = 0; usable && number < head.step_count; ++number) {
    const HeadStep& step = head.steps[number];
    if (step.kind == HeadStep::Kind::subtract_fit) {
      subtract_fit(x, samples, head.basis, step.fit.order);
    } else if (step.kind == HeadStep::Kind::find_zpd) {
      zpd = survey_shared(x, step.find.first, step.find.last).farthest_from(0);
      flags |= edge_flag(step.find, zpd);
    } else {
      PlacedWindow(step.weight, samples, zpd).visit([&](const auto& window) {
        for_own_samples(samples, [&](int i) { x[i] *= window(abs(i - zpd)); });
      });
    }
  }
  for_own_samples(samples, [&](int i) { output[i] = usable ? x[i] : filler(flags); });
  if (threadIdx.x == 0) rows.zpd[pixel] = zpd, rows.flags[pixel] = flags;
}

}  // namespace

void launch_head(const Head& head, const Rows& rows, double* scratch, float* output,
                 cudaStream_t stream) {
  const auto kernel = visit_type(rows.type, []<class Sample>(Sample) { return &run_head<Sample>; });
  const GroupLaunch launch(rows.samples, rows.pixels);
  kernel<<<launch.grid, launch.block, 0, stream>>>(head, rows, scratch, output);
  check_launch();
}

}  // namespace centerburst::cuda
