#pragma once

#include <deque>
#include <optional>

#include "kernels/cuda/cufft_plan.hpp"
#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {

/// A kernel before batched cuFFT and one after it, with their workspace. Serves one stream at a
/// time.
class CufftPath {
 public:
  CufftPath(const BeforeFft& before, const AfterFft& after, Index samples, Index passes,
            Index expected_pixels);

  /// `before` is the constructor's, with its views aimed at the tile.
  void enqueue(const BeforeFft& before, const SampleRows& rows, float* spectra,
               cudaStream_t stream);

 private:
  /// A batch of complex transforms of one length.
  struct Transforms {
    Transforms(Index points, Index batch);

    /// Returns where the result will lie.
    float2* enqueue(bool in_place, cudaStream_t stream) const;

    /// Only the last pass may overwrite it, so that all have the same input.
    DeviceArray<float2> input;
    DeviceArray<float2> output;
    CufftPlan plan;
  };

  /// Batches go round a few of these, so that one's kernels fill the GPU while another's drain.
  struct BatchBuffers {
    BatchBuffers(Index points, Index segment_length, Index batch);

    Transforms main;
    std::optional<Transforms> segments;
    DeviceArray<Scaling> scalings;
    Stream stream = make_stream();
    Event done = make_event(cudaEventDisableTiming);
  };

  void enqueue_batch(const BatchBuffers& buffers, const SampleRows& rows, float* spectra) const;

  BeforeFft before_;
  AfterFft after_;
  Index passes_;
  Index batch_ = 1;
  bool in_place_ = false;
  /// As in CufftArrays.
  bool by_halves_ = false;
  int segment_length_ = 0;
  Event input_ready_ = make_event(cudaEventDisableTiming);
  std::deque<BatchBuffers> buffers_;
};

}  // namespace centerburst::cuda
