#pragma once

#include <optional>

#include "core/backend.hpp"
#include "kernels/cuda/cufft_path.hpp"
#include "kernels/cuda/device_program.hpp"

namespace centerburst::cuda {

/// One stream's workspace, for batches that are already on the device.
class DeviceRunner {
 public:
  /// `program` must outlive the runner. Batches may be of any size; `expected_pixels` only keeps
  /// the workspace from being larger than they need.
  DeviceRunner(const DeviceProgram& program, Index expected_pixels);

  /// Allocates nothing and does not synchronise.
  void enqueue(const Batch& batch, cudaStream_t stream);

 private:
  void enqueue_rows(Rows rows, float* spectra, cudaStream_t stream);

  const DeviceProgram& program_;
  /// The most pixels that the three buffers hold.
  Index slice_pixels_;
  DeviceArray<std::byte> rows_;
  DeviceArray<double> head_scratch_;
  DeviceArray<float> head_output_;
  std::optional<CufftPath> cufft_;
};

}  // namespace centerburst::cuda
