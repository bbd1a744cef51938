#pragma once

#include <complex>
#include <optional>

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {

/// The fused kernel for one program. It has no workspace, so all streams share it.
class FusedPath {
 public:
  /// Empty if there is no kernel for the sizes, or the GPU has too little shared memory for it.
  static std::optional<FusedPath> make(SampleType type, int samples, int length);

  /// The kernel reads this many weights from a row of the table.
  [[nodiscard]] int weights_read() const { return weights_read_; }

  void enqueue(BeforeFft before, AfterFft after, SampleRows rows, float* spectra,
               cudaStream_t stream) const;

 private:
  FusedPath(const FusedKernel& kernel, int samples, int length);

  FusedKernel kernel_;
  int weights_read_;
  DeviceArray<std::complex<float>> twiddles_;
};

}  // namespace centerburst::cuda
