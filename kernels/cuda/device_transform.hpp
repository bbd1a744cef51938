#pragma once

#include <optional>

#include "kernels/cuda/fused_path.hpp"

namespace centerburst::cuda {

/// A TransformKernel as the arguments of launches, with its tables on the device.
class DeviceTransform {
 public:
  /// Without a shape, cuFFT does the transform. The ops' constants must still lie on the host.
  DeviceTransform(const TransformKernel& transform, SampleType type,
                  const std::optional<FusedShape>& shape);

  [[nodiscard]] const BeforeFft& before() const { return before_; }
  [[nodiscard]] const AfterFft& after() const { return after_; }
  /// Empty if cuFFT does the transform.
  [[nodiscard]] const std::optional<FusedPath>& fused() const { return fused_; }

 private:
  Weights prepare_weights(const TransformKernel& transform);

  BeforeFft before_{};
  AfterFft after_{};
  std::optional<FusedPath> fused_;
  DeviceArray<op::WeightFormula<float>> formulas_;
  DeviceArray<float> main_weights_;
  DeviceArray<float> phase_weights_;
};

}  // namespace centerburst::cuda
