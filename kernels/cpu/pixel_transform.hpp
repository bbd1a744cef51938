#pragma once

#include "kernels/cpu/real_fft.hpp"
#include "kernels/cpu/rotated_row.hpp"
#include "kernels/cpu/weight_cache.hpp"
#include "kernels/kernel_executor.hpp"

namespace centerburst::cpu {

/// Takes one pixel at a time through a TransformKernel, all within the cache.
class PixelTransform {
 public:
  PixelTransform(const TransformKernel& transform, const SimdKernels& kernels, const RealFft& fft);

  static Index bytes(const TransformKernel& transform, const RealFft::Layout& layout);

  /// `rows` are some of the call's.
  void run(const TransformCall& call, const SampleRows& rows);

 private:
  void restore(const TransformCall& call, const SampleRows& rows, Index pixel, float* output,
               const Lookahead& ahead);
  [[nodiscard]] Index search(const SampleRow& row, const RowStats& whole, double mean) const;
  /// `excursion` is the largest |x - mean|.
  void weigh_and_transform(const SampleRow& row, Index zpd, double mean, double excursion,
                           float* output, Lookahead ahead);

  const TransformKernel& transform_;
  const SimdKernels& kernels_;
  const SampleLoops& sample_loops_;
  const RealFft& fft_;
  WeightCache weights_;
  RotatedRow interferogram_;
  RotatedRow segment_;
  AlignedArray<float> staging_;
  AlignedArray<float> spectrum_;
  AlignedArray<float> phase_;
  AlignedArray<float> all_bins_;
};

}  // namespace centerburst::cpu
