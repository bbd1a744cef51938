// The kernels that follow a moving scene. Their taps need more registers than a kernel for all ops
// can have.

#include "kernels/cuda/group.cuh"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

constexpr unsigned most_path_threads = 256;

template <PathWork Work, class Path>
__global__ void __launch_bounds__(most_path_threads, Work == PathWork::linear ? 4 : 2)
    follow_path(const __grid_constant__ Path path, const __grid_constant__ SampleRows rows,
                const __grid_constant__ op::Store store, PixelOrder order, std::byte* scratch,
                Index bytes_each) {
  extern __shared__ float4 block_memory[];
  if (group_pixel() >= rows.pixels) return;
  PixelSamples pixel(rows, order.pixel_at(group_pixel()),
                     scratch != nullptr
                         ? scratch + group_pixel() * bytes_each
                         : reinterpret_cast<std::byte*>(block_memory) + threadIdx.y * bytes_each);
  PathLoader<Group<>, Path>(path, pixel).template run<Work>();
  if (Work != PathWork::shift) store.run<Group<>>(pixel, rows);
}

}  // namespace

void allow_path_shared_memory(const SampleKernel& kernel, int bytes) {
  visit_path(kernel.load, [&]<PathWork Work, class Path>(const Path& /*path*/) {
    check(cudaFuncSetAttribute(follow_path<Work, Path>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               bytes),
          "load a kernel");
  });
}

void launch_path(const SampleKernel& kernel, const SampleRows& rows, const op::Store& store,
                 std::byte* scratch, Index bytes_each, cudaStream_t stream) {
  GroupLaunch launch(rows.samples, rows.pixels, 8);
  launch.block.x = std::min(launch.block.x, most_path_threads);
  visit_path(kernel.load, [&]<PathWork Work, class Path>(const Path& path) {
    const Index shared_bytes =
        scratch != nullptr || Work == PathWork::shift ? 0 : bytes_each * launch.block.y;
    follow_path<Work, Path><<<launch.grid, launch.block, shared_bytes, stream>>>(
        path, rows, store, kernel.pixel_order(rows), scratch, bytes_each);
  });
  check_launch();
}

}  // namespace centerburst::cuda
