#pragma once

#include <optional>

#include "kernels/cpu/coarse_projector.hpp"
#include "kernels/cpu/real_fft.hpp"
#include "kernels/cpu/rotated_row.hpp"
#include "kernels/cpu/weight_cache.hpp"
#include "kernels/kernel_executor.hpp"

namespace centerburst::cpu {

/// Takes one pixel at a time through a TransformKernel, all within the cache.
class PixelTransform {
 public:
  PixelTransform(const TransformKernel& transform, const SimdKernels& kernels, const RealFft& fft);

  static Index bytes(const TransformKernel& transform, const SimdKernels& kernels);

  /// `rows` are some of the call's. `scratch` holds the prologue's PixelSamples.
  void run(const TransformCall& call, const SampleRows& rows, double* scratch);

 private:
  /// The samples that go into the transform, and what is known of them.
  struct Interferogram {
    SampleRow row;
    std::uint32_t flags;
    Index zpd;
    double mean = 0;
    /// The largest |x - mean|.
    double excursion = 0;
  };

  [[nodiscard]] Interferogram load(const TransformKernel& kernel, const SampleRows& rows,
                                   Index pixel, double* scratch) const;
  void take_levels(const TransformKernel& kernel, Index number, Interferogram& pixel) const;
  /// Sets the ZPD, and flags a pixel without a burst.
  void search(const RowStats& whole, Interferogram& pixel) const;
  /// Returns the bins that are kept: `output`, or a place in a buffer of its own.
  const float* weigh_and_transform(const Interferogram& pixel, float slip, float* output,
                                   Lookahead ahead);
  void run_epilogue(const TransformCall& call, Index number, const float* bins, float* output);

  const TransformKernel& transform_;
  const SimdKernels& kernels_;
  const RealFft& fft_;
  std::vector<Index> widths_;
  WeightCache weights_;
  RotatedRow interferogram_;
  RotatedRow segment_;
  AlignedArray<float> staging_;
  AlignedArray<float> spectrum_;
  AlignedArray<float> phase_;
  /// Takes the place of `segment_` and `phase_`.
  std::optional<CoarseProjector> coarse_;
  AlignedArray<float> all_bins_;
  /// Two rows, between which the ops of the epilogue go back and forth.
  Index between_floats_;
  AlignedArray<float> between_;
};

}  // namespace centerburst::cpu
