#pragma once

#include "kernels/cuda/device.hpp"
#include "library/pass.hpp"

namespace centerburst {

/// Takes arrays in device memory through a pass, whole and where they lie.
class DeviceRun {
 public:
  /// `pass` must outlive this.
  explicit DeviceRun(const Pass& pass);

  void enqueue(const void* input, const Targets& targets, CudaStream stream);

 private:
  void enqueue_tile(const Shape& extent, const void* input, const Targets& targets,
                    CudaStream stream);

  const Pass& pass_;
  const Program& program_;
  std::unique_ptr<StreamRunner> runner_;
  /// For a caller who wants neither.
  cuda::DeviceBuffer zpd_;
  cuda::DeviceBuffer flags_;
  Batch batch_;
};

}  // namespace centerburst
