// The kernels that run the ops on samples and on rows, with a group of threads for each pixel.

#include "kernels/cuda/group.cuh"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

struct SampleArguments {
  op::Load load;
  SampleOpList ops;
  op::Store store;
  SampleRows rows;
  std::byte* scratch;
  Index bytes_each;
};
static_assert(sizeof(SampleArguments) <= most_argument_bytes);

__global__ void __launch_bounds__(max_group_size)
    on_samples(const __grid_constant__ SampleArguments arguments) {
  extern __shared__ float4 block_memory[];
  const auto& [load, ops, store, rows, scratch, bytes_each] = arguments;
  if (group_pixel() >= rows.pixels) return;
  PixelSamples pixel(rows, group_pixel(),
                     scratch != nullptr
                         ? scratch + group_pixel() * bytes_each
                         : reinterpret_cast<std::byte*>(block_memory) + threadIdx.y * bytes_each);
  load.run<Group<>>(pixel, arguments.rows);
  correct<Group<>>(ops, pixel);
  store.run<Group<>>(pixel, rows);
}

template <class Op>
__global__ void __launch_bounds__(max_group_size)
    on_rows(const __grid_constant__ Op op, RowBuffers rows) {
  if (group_pixel() < rows.pixels) run_on_row<Group<0, Inputs::far>>(op, rows, group_pixel());
}

}  // namespace

void allow_samples_shared_memory(const SampleKernel& kernel, int bytes) {
  check(cudaFuncSetAttribute(on_samples, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
        "load a kernel");
  allow_path_shared_memory(kernel, bytes);
}

void launch_samples(const SampleKernel& kernel, const SampleRows& rows, const op::Store& store,
                    std::byte* scratch, Index bytes_each, cudaStream_t stream) {
  if (!std::holds_alternative<op::Load>(kernel.load))
    return launch_path(kernel, rows, store, scratch, bytes_each, stream);
  const SampleArguments arguments{std::get<op::Load>(kernel.load),
                                  list_of<SampleOpList>(kernel.ops),
                                  store,
                                  rows,
                                  scratch,
                                  bytes_each};
  const GroupLaunch launch(rows.samples, rows.pixels);
  const Index shared_bytes = scratch != nullptr ? 0 : bytes_each * launch.block.y;
  on_samples<<<launch.grid, launch.block, shared_bytes, stream>>>(arguments);
  check_launch();
}

void launch_rows(const RowOp& any_op, const RowBuffers& rows, cudaStream_t stream) {
  const GroupLaunch launch(rows.output_width, rows.pixels);
  std::visit([&](const auto& op) { on_rows<<<launch.grid, launch.block, 0, stream>>>(op, rows); },
             any_op);
  check_launch();
}

}  // namespace centerburst::cuda
