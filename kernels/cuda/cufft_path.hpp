#pragma once

#include <deque>

#include "kernels/cuda/cufft_plan.hpp"
#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {

/// Front kernel, batched cuFFT and back kernel, with their workspace. Serves one stream at a time.
class CufftPath {
 public:
  CufftPath(const Front& front, const Back& back, Index passes, Index expected_pixels);

  void enqueue(const Rows& rows, const TableView& given_zpd, float* spectra, cudaStream_t stream);

 private:
  /// Batches go round a few lanes, so that one's kernels fill the GPU while another's drain.
  struct Lane {
    Lane(Index length, Index batch);

    /// cuFFT leaves it intact, so the zero fill is written once and every pass has the same input.
    DeviceArray<float2> packed;
    DeviceArray<float2> transformed;
    DeviceArray<Scaling> scalings;
    Stream stream = make_stream();
    Event done = make_event(cudaEventDisableTiming);
    CufftPlan plan;
  };

  void enqueue_batch(const Lane& lane, const Rows& rows, float* spectra) const;

  Front front_;
  Back back_;
  Index passes_;
  Index batch_;
  Event input_ready_ = make_event(cudaEventDisableTiming);
  std::deque<Lane> lanes_;
};

}  // namespace centerburst::cuda
