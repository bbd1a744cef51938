#pragma once

#include <cufft.h>

#include "core/box.hpp"
#include "kernels/fourier.hpp"

namespace centerburst::cuda {

/// cuFFT's complex transforms of a fixed number of arrays. Serves one stream at a time.
///
/// Always complex: a real transform might pair two arrays, and one's rounding reach the other.
class CufftPlan {
 public:
  explicit CufftPlan(const Shape& shape) : CufftPlan(shape, batch_for(volume(shape))) {}
  CufftPlan(const Shape& shape, Index batch);
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  ~CufftPlan();

  /// As many arrays as make `batch_points`, but at least one.
  static Index batch_for(Index points);

  /// Does not divide by the number of points. `input` stays intact unless it is `output`.
  void enqueue(const float2* input, float2* output, Direction direction, cudaStream_t stream) const;

 private:
  cufftHandle handle_ = 0;
};

}  // namespace centerburst::cuda
