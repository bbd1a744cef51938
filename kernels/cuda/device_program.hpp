#pragma once

#include <optional>

#include "kernels/chain.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/fused_path.hpp"

namespace centerburst::cuda {

/// A program as kernel arguments, with the tables on the device that all its runners share.
class DeviceProgram {
 public:
  DeviceProgram(const Program& program, Path path);

  [[nodiscard]] const Program& program() const { return program_; }
  /// Empty if the front kernel takes the samples as they are.
  [[nodiscard]] const std::optional<Head>& head() const { return head_; }
  /// Empty without a transform.
  [[nodiscard]] const std::optional<Front>& front() const { return front_; }
  [[nodiscard]] const Back& back() const { return back_; }
  /// Empty if cuFFT does the transform.
  [[nodiscard]] const std::optional<FusedPath>& fused() const { return fused_; }

 private:
  Head prepare_head(const Chain& chain);
  Weights prepare_weights(const Chain& chain);

  Program program_;
  std::optional<Head> head_;
  std::optional<Front> front_;
  Back back_{};
  std::optional<FusedPath> fused_;

  DeviceArray<HeadStep> head_steps_;
  DeviceArray<double> basis_;
  DeviceArray<WeightStep> weight_steps_;
  DeviceArray<float> main_weights_;
  DeviceArray<float> phase_weights_;
};

}  // namespace centerburst::cuda
