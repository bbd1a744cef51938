#pragma once

#include <deque>

#include "kernels/cuda/cufft_plan.hpp"
#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {

/// A kernel before batched cuFFT and one after it, with their workspace. Serves one stream at a
/// time.
class CufftPath {
 public:
  CufftPath(const BeforeFft& before, const AfterFft& after, Index passes, Index expected_pixels);

  void enqueue(const SampleRows& rows, const TableView& given_zpd, float* spectra,
               cudaStream_t stream);

 private:
  /// Batches go round a few of these, so that one's kernels fill the GPU while another's drain.
  struct BatchBuffers {
    BatchBuffers(Index length, Index batch);

    /// cuFFT leaves it intact, so the zero fill is written once and every pass has the same input.
    DeviceArray<float2> packed;
    DeviceArray<float2> transformed;
    DeviceArray<Scaling> scalings;
    Stream stream = make_stream();
    Event done = make_event(cudaEventDisableTiming);
    CufftPlan plan;
  };

  void enqueue_batch(const BatchBuffers& buffers, const SampleRows& rows, float* spectra) const;

  BeforeFft before_;
  AfterFft after_;
  Index passes_;
  Index batch_;
  Event input_ready_ = make_event(cudaEventDisableTiming);
  std::deque<BatchBuffers> buffers_;
};

}  // namespace centerburst::cuda
