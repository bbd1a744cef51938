#pragma once

#include "kernels/cpu/real_fft.hpp"
#include "kernels/cpu/rotated_row.hpp"

namespace centerburst::cpu {

/// Projects a pixel's transform on a coarse phase, whose nodes come from a short transform of the
/// phase segment.
class CoarseProjector {
 public:
  CoarseProjector(const TransformKernel& transform, const SimdKernels& kernels,
                  const RealFft& main_fft);

  static Index bytes(const TransformKernel& transform, const SimdKernels& kernels);

  void assign(const RotatedRow::Source& segment) { segment_.assign(segment); }
  void transform_segment(Lookahead& ahead);
  /// Writes the kept bins of the main transform's spectrum buffer, each at its place among all.
  void finish(const BinRequest& request);

 private:
  const TransformKernel& transform_;
  const SimdKernels& kernels_;
  const RealFft& main_fft_;
  RealFft fft_;
  RotatedRow segment_;
  AlignedArray<float> staging_;
  AlignedArray<float> segment_spectrum_;
  AlignedArray<float> nodes_;
  AlignedArray<float> node_turns_;
  AlignedArray<float> complex_bins_;
};

}  // namespace centerburst::cpu
