#pragma once

#include <complex>
#include <optional>

#include "kernels/cuda/fused/arguments.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/kernel_executor.hpp"

namespace centerburst::cuda {

/// How the fused kernel's teams share a GPU.
struct FusedShape {
  /// Empty if there is no kernel for the sizes, or no room for it.
  static std::optional<FusedShape> fit(const TransformKernel& transform,
                                       const DeviceLimits& limits);

  dim3 block;
  int team_floats;
  int pixels_in_flight;
};

/// The fused kernel for one TransformKernel. It has no workspace, so all streams share it.
class FusedPath {
 public:
  FusedPath(const TransformKernel& transform, const FusedShape& shape);

  /// The kernel reads this many weights from a row of the table, and none if it is 0.
  [[nodiscard]] int weights_read() const;

  /// `rows` are some of the call's.
  void enqueue(const BeforeFft& before, const AfterFft& after, const TransformCall& call,
               const SampleRows& rows, cudaStream_t stream) const;

 private:
  FusedShape shape_;
  const void* function_;
  int length_;
  /// The samples that a team's threads hold, with the repeats past the row's end.
  int slots_;
  std::vector<Index> widths_;
  DeviceArray<std::complex<float>> twiddles_;
};

}  // namespace centerburst::cuda
