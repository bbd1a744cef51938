// The ops that the GPU shares with the CPU, a kernel for each and a group of threads for a pixel.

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

__device__ PixelSamples pixel_samples(const SampleRows& rows, double* scratch) {
  const Index doubles = PixelSamples::doubles(rows.samples, rows.format.is_complex ? 2 : 1);
  return {rows, group_pixel(), scratch + group_pixel() * doubles};
}

template <class Sample>
__global__ void __launch_bounds__(max_group_size)
    load_samples(op::Load load, SampleRows rows, double* scratch) {
  if (group_pixel() >= rows.pixels) return;
  const PixelSamples pixel = pixel_samples(rows, scratch);
  load.run<Group>(
      pixel, static_cast<const Sample*>(rows.data) + group_pixel() * pixel.parts * rows.samples);
}

template <class Op, bool OnAll>
__global__ void __launch_bounds__(max_group_size)
    on_samples(Op op, SampleRows rows, double* scratch) {
  if (group_pixel() >= rows.pixels) return;
  const PixelSamples pixel = pixel_samples(rows, scratch);
  if (OnAll || pixel.is_usable()) op.template run<Group>(pixel);
}

template <class Op>
__global__ void __launch_bounds__(max_group_size) on_rows(Op op, RowBuffers rows) {
  if (group_pixel() < rows.pixels) run_on_row<Group>(op, rows, group_pixel());
}

}  // namespace

void launch_samples(const SampleKernel& kernel, const SampleRows& rows, const op::Store& store,
                    double* scratch, cudaStream_t stream) {
  const GroupLaunch launch(rows.samples, rows.pixels);
  const auto load = [&](const op::Load& op) {
    const auto function =
        visit_type(rows.format.type, []<class Sample>(Sample) { return &load_samples<Sample>; });
    function<<<launch.grid, launch.block, 0, stream>>>(op, rows, scratch);
  };
  const auto on_all = [&]<class Op>(const Op& op) {
    on_samples<Op, true><<<launch.grid, launch.block, 0, stream>>>(op, rows, scratch);
  };
  const auto on_usable = [&]<class Op>(const Op& op) {
    on_samples<Op, false><<<launch.grid, launch.block, 0, stream>>>(op, rows, scratch);
  };
  std::visit(Overloaded{load, on_all}, kernel.load);
  for (const SampleOp& op : kernel.ops) std::visit(on_usable, op);
  on_all(store);
  check_launch();
}

void launch_rows(const RowOp& any_op, const RowBuffers& rows, cudaStream_t stream) {
  const GroupLaunch launch(rows.output_width, rows.pixels);
  std::visit([&](const auto& op) { on_rows<<<launch.grid, launch.block, 0, stream>>>(op, rows); },
             any_op);
  check_launch();
}

}  // namespace centerburst::cuda
