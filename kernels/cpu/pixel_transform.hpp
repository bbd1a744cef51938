#pragma once

#include "kernels/cpu/prepared_program.hpp"
#include "kernels/cpu/rotated_row.hpp"
#include "kernels/cpu/weight_cache.hpp"

namespace centerburst::cpu {

/// The fused part of a chain, from a pixel with a known ZPD to its bins, all within the cache.
class PixelTransform {
 public:
  PixelTransform(const PreparedProgram& prepared, const RealFft& fft);

  static Index bytes(const Program& program, const Chain& chain, const RealFft::Layout& layout);

  /// `excursion` is the largest |x - mean|.
  void run(const SampleRow& row, Index zpd, double mean, double excursion, float* output,
           Lookahead ahead);

 private:
  const Program& program_;
  const Chain& chain_;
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
