#pragma once

#include <cufft.h>

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {

/// Front kernel, batched cuFFT and back kernel, with their workspace. Serves one stream at a time.
class CufftPath {
 public:
  CufftPath(const Front& front, const Back& back, Index passes);

  void enqueue(const Rows& rows, float* spectra, cudaStream_t stream);

 private:
  class Plan {
   public:
    Plan();
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan() { cufftDestroy(handle_); }

    [[nodiscard]] cufftHandle handle() const { return handle_; }

   private:
    cufftHandle handle_ = 0;
  };

  Front front_;
  Back back_;
  Index passes_;
  Index batch_;
  Plan plan_;
  DeviceArray<float2> packed_;
  /// Where all passes but the last write, so that each has the same input.
  DeviceArray<float2> discarded_;
  DeviceArray<Scaling> scalings_;
};

}  // namespace centerburst::cuda
