// The steps that the GPU shares with the CPU, a kernel for each and a group of threads for a pixel.

#include "core/overloaded.hpp"
#include "kernels/cuda/pixel_group.cuh"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

struct Group {
  __device__ static void sync() { group_sync(); }
  __device__ static bool is_leader() { return threadIdx.x == 0; }

  template <class Body>
  __device__ static void each(int count, const Body& body) {
    for (int i = threadIdx.x; i < count; i += blockDim.x) body(i);
  }

  template <class Term>
  __device__ static auto sum(int count, const Term& term) {
    decltype(term(0)) own = 0;
    each(count, [&](int i) { own += term(i); });
    return group_reduce(own, [](auto a, auto b) { return a + b; });
  }

  template <class Term>
  __device__ static auto max(int count, const Term& term) {
    decltype(term(0)) own = -INFINITY;
    each(count, [&](int i) { own = greater(term(i), own); });
    return group_reduce(own, [](auto a, auto b) { return greater(a, b); });
  }

  template <class Term>
  __device__ static int first_max(int count, const Term& term) {
    struct Peak {
      double height;
      Index at;
    };
    const auto higher = [](Peak a, Peak b) {
      return b.height > a.height || (b.height == a.height && b.at < a.at) ? b : a;
    };
    Peak own{-INFINITY, 0};
    each(count, [&](int i) { own = higher(own, {term(i), i}); });
    return group_reduce(own, higher).at;
  }
};

__device__ step::WidePixel wide_pixel(const Rows& rows, double* scratch) {
  const Index doubles = step::WidePixel::doubles(rows.samples, rows.format.is_complex ? 2 : 1);
  return {rows, group_pixel(), scratch + group_pixel() * doubles};
}

template <class Sample>
__global__ void __launch_bounds__(max_group_size)
    load_samples(step::Load load, Rows rows, double* scratch) {
  if (group_pixel() >= rows.pixels) return;
  const step::WidePixel pixel = wide_pixel(rows, scratch);
  load.run<Group>(
      pixel, static_cast<const Sample*>(rows.data) + group_pixel() * pixel.parts * rows.samples);
}

template <class Step, bool OnAll>
__global__ void __launch_bounds__(max_group_size)
    on_samples(Step step, Rows rows, double* scratch) {
  if (group_pixel() >= rows.pixels) return;
  const step::WidePixel pixel = wide_pixel(rows, scratch);
  if (OnAll || pixel.is_usable()) step.template run<Group>(pixel);
}

template <class Step>
__global__ void __launch_bounds__(max_group_size) on_values(Step step, step::Values values) {
  if (group_pixel() < values.pixels) step::run_on_values<Group>(step, values, group_pixel());
}

}  // namespace

void launch_head(const Head& head, const Rows& rows, double* scratch, cudaStream_t stream) {
  const GroupLaunch launch(rows.samples, rows.pixels);
  const auto load = [&](const step::Load& step) {
    const auto kernel =
        visit_type(rows.format.type, []<class Sample>(Sample) { return &load_samples<Sample>; });
    kernel<<<launch.grid, launch.block, 0, stream>>>(step, rows, scratch);
  };
  const auto on_all = [&]<class Step>(const Step& step) {
    on_samples<Step, true><<<launch.grid, launch.block, 0, stream>>>(step, rows, scratch);
  };
  const auto on_usable = [&]<class Step>(const Step& step) {
    on_samples<Step, false><<<launch.grid, launch.block, 0, stream>>>(step, rows, scratch);
  };
  std::visit(Overloaded{load, on_all}, head.start);
  for (const HeadStep& step : head.steps) std::visit(on_usable, step);
  on_all(head.store);
  check_launch();
}

void launch_step(const ValueStep& any_step, const step::Values& values, cudaStream_t stream) {
  const GroupLaunch launch(values.output_width, values.pixels);
  std::visit(
      [&](const auto& step) { on_values<<<launch.grid, launch.block, 0, stream>>>(step, values); },
      any_step);
  check_launch();
}

}  // namespace centerburst::cuda
