#pragma once

#include <map>

#include "core/function_ref.hpp"
#include "kernels/cpu/pixel_transform.hpp"

namespace centerburst::cpu {

class CpuExecutor final : public KernelExecutor {
 public:
  /// All must outlive this. `fft` serves all of the kernels' transforms, and is null without any.
  CpuExecutor(const Program& program, const KernelList& kernels, const SimdKernels& simd,
              const RealFft* fft, const Shape& extent);

  /// What it allocates whatever its tiles, beside its PixelTransforms.
  static Index bytes(const Program& program, const KernelList& kernels);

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

  /// Hands on the pixels as rows, a few at a time if they come as frames.
  void for_each_slice(const SampleRows& rows, FunctionRef<void(const SampleRows&)> visit);

  const SimdKernels& simd_;
  /// For whichever kernel on samples is running.
  AlignedArray<double> scratch_;
  Index slice_pixels_;
  HostBuffer slice_;
  /// By the number of their kernel.
  std::map<Index, PixelTransform> transforms_;
  std::unique_ptr<Correlator> correlator_;
};

}  // namespace centerburst::cpu
