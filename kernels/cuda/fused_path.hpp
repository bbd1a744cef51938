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
  /// The ops' constants must still lie on the host.
  FusedPath(const TransformKernel& transform, SampleType type, const FusedShape& shape);

  /// Whether the transform is given samples that a prologue has already flagged.
  [[nodiscard]] bool runs_prologue() const { return runs_prologue_; }

  /// The kernel reads this many weights from a row of the table, and none if it is 0.
  [[nodiscard]] int weights_read() const;

  /// `rows` are some of the call's.
  void enqueue(const BeforeFft& before, const AfterFft& after, const TransformCall& call,
               const SampleRows& rows, cudaStream_t stream) const;

 private:
  FusedShape shape_;
  const void* function_ = nullptr;
  int length_;
  /// The samples that a team's threads hold, with the repeats past the row's end.
  int slots_;
  fused::Shortcut shortcut_;
  bool runs_prologue_;
  std::vector<Index> widths_;
  DeviceArray<std::complex<float>> twiddles_;
};

}  // namespace centerburst::cuda
