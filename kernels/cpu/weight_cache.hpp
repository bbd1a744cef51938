#pragma once

#include <vector>

#include "kernels/cpu/aligned_array.hpp"
#include "kernels/cpu/simd_kernels.hpp"
#include "kernels/transform_kernel.hpp"

namespace centerburst::cpu {

/// A transform's weights for the ZPDs seen last. Neighbouring pixels have few ZPDs between them.
class WeightCache {
 public:
  struct Weights {
    /// From sample 0.
    const float* main;
    /// At the ZPD; valid as far as the transform's phase reach on either side.
    const float* phase;
  };

  WeightCache(const SimdKernels& kernels, const TransformKernel& transform, Index samples);

  static Index bytes(const TransformKernel& transform, Index samples);

  /// Valid until the next call.
  Weights at(Index zpd, float slip);

 private:
  void fill(Index zpd, float slip, float* main, float* phase) const;

  const SimdKernels& kernels_;
  const TransformKernel& transform_;
  Index samples_;
  Index slot_floats_;
  /// The ZPD and the slip that each slot has weights for.
  std::vector<std::pair<Index, float>> centres_;
  HostBuffer slots_;
};

}  // namespace centerburst::cpu
