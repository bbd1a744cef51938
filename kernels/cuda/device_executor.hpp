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
                 const DeviceTransforms& transforms, const DeviceLimits& limits,
                 const Shape& extent);

  TileSeconds run(const Tile& tile) override;

 private:
  void run_samples(const SampleKernel& kernel, const SampleRows& rows,
                   const op::Store& store) override;
  void run_lines(const LineKernel& kernel, const SampleRows& rows, void* lines) override;
  void run_map(const MapKernel& kernel, const void* input, void* output, int samples,
               Index count) override;
  void run_transform(const TransformCall& call) override;
  void run_correlation(Images<const float> input, Images<float> output, Index count) override;
  void run_rows(const RowOp& op, const RowBuffers& rows) override;

  /// Slices of frames take turns on these, so that one is transposed while another is transformed.
  struct Lane {
    DeviceArray<std::byte> rows;
    Stream stream = make_stream();
    Event done = make_event(cudaEventDisableTiming);
  };

  /// Otherwise its pixels lie in `scratch_`.
  [[nodiscard]] bool fits_shared_memory(const SampleKernel& kernel) const;
  [[nodiscard]] Index bytes_for_pixel(const SampleKernel& kernel) const;

  /// Hands on the pixels as rows, up to `most` at a time and fewer of frames, with the stream for
  /// them. Work that has no workspace `may_overlap`.
  void for_each_slice(const SampleRows& rows, Index most, bool may_overlap,
                      FunctionRef<void(const SampleRows&, cudaStream_t)> visit);

  const Program& program_;
  const DeviceTransforms& transforms_;
  DeviceLimits limits_;
  cudaStream_t stream_ = nullptr;
  /// The most pixels that a lane and `scratch_` hold.
  Index slice_pixels_ = 1;
  std::vector<Lane> lanes_;
  Event input_ready_ = make_event(cudaEventDisableTiming);
  DeviceArray<std::byte> scratch_;
  /// For the transforms that the fused kernel does not run.
  std::map<Index, CufftPath> cufft_;
  std::unique_ptr<Correlator> correlator_;
};

}  // namespace centerburst::cuda
