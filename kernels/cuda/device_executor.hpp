#pragma once

#include <map>

#include "core/function_ref.hpp"
#include "kernels/cuda/cufft_path.hpp"
#include "kernels/cuda/device_transform.hpp"
#include "kernels/kernel_executor.hpp"

namespace centerburst::cuda {

/// By the number of their kernel.
using DeviceTransforms = std::map<Index, DeviceTransform>;

/// Runs tiles that lie in device memory. It allocates nothing then, and does not synchronise.
class DeviceExecutor final : public KernelExecutor {
 public:
  /// The kernels' constants lie on the device. `program` and `transforms` must outlive this.
  DeviceExecutor(const Program& program, const KernelList& kernels,
                 const DeviceTransforms& transforms, const Shape& extent);

  TileSeconds run(const Tile& tile) override;

 private:
  void run_samples(const SampleKernel& kernel, const SampleRows& rows,
                   const op::Store& store) override;
  void run_transform(const TransformCall& call) override;
  void run_correlation(Images<const float> input, Images<float> output, Index count) override;
  void run_rows(const RowOp& op, const RowBuffers& rows) override;

  /// Hands on the pixels as rows, up to `most` at a time.
  void for_each_slice(const SampleRows& rows, Index most,
                      FunctionRef<void(const SampleRows&)> visit);

  const DeviceTransforms& transforms_;
  cudaStream_t stream_ = nullptr;
  /// The most pixels that the next two buffers hold.
  Index slice_pixels_;
  DeviceArray<std::byte> slice_;
  DeviceArray<double> pixel_samples_;
  /// For the transforms that the fused kernel does not run.
  std::map<Index, CufftPath> cufft_;
  std::unique_ptr<Correlator> correlator_;
};

}  // namespace centerburst::cuda
