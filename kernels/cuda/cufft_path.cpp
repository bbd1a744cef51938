#include "kernels/cuda/cufft_path.hpp"

#include <algorithm>

#include "kernels/cuda/cuda_backend.hpp"

namespace centerburst::cuda {
namespace {

constexpr Index most_batches_in_flight = 3;

/// Makes `waiting` wait for what `leading` has been given so far.
void order_streams(cudaStream_t leading, const Event& event, cudaStream_t waiting) {
  check(cudaEventRecord(event.get(), leading), "order its work");
  check(cudaStreamWaitEvent(waiting, event.get()), "order its work");
}

}  // namespace

CufftPath::BatchBuffers::BatchBuffers(Index length, Index batch)
    : packed(allocate_device<float2>(batch * length)),
      transformed(allocate_device<float2>(batch * length)),
      scalings(allocate_device<Scaling>(batch)),
      plan({length}) {}

CufftPath::CufftPath(const BeforeFft& before, const AfterFft& after, Index passes,
                     Index expected_pixels)
    : before_(before), after_(after), passes_(passes), batch_(CufftPlan::batch_for(before.length)) {
  const Index in_flight = before.length > batch_points
                              ? 1
                              : std::min(ceil_div(expected_pixels, batch_), most_batches_in_flight);
  while (std::ssize(buffers_) < in_flight) buffers_.emplace_back(before.length, batch_);
}

void CufftPath::enqueue(const SampleRows& rows, const TableView& given_zpd, float* spectra,
                        cudaStream_t stream) {
  before_.find.given = given_zpd;
  const Index spectrum_floats =
      Index{after_.bins} * (after_.bin_value == BinValue::complex ? 2 : 1);
  const Index batches = ceil_div(rows.pixels, batch_);
  const Index in_flight = std::min(batches, std::ssize(buffers_));

  for (Index i = 0; i < in_flight; ++i)
    order_streams(stream, input_ready_, buffers_[i].stream.get());
  for (Index number = 0; number < batches; ++number) {
    const Index first = number * batch_;
    const SampleRows some = rows.slice(first, std::min(batch_, rows.pixels - first));
    enqueue_batch(buffers_[number % in_flight], some, spectra + first * spectrum_floats);
  }
  for (Index i = 0; i < in_flight; ++i)
    order_streams(buffers_[i].stream.get(), buffers_[i].done, stream);
}

void CufftPath::enqueue_batch(const BatchBuffers& buffers, const SampleRows& rows,
                              float* spectra) const {
  launch_before_fft(before_, rows, buffers.packed.get(), buffers.scalings.get(),
                    buffers.stream.get());
  for (Index pass = 0; pass < passes_; ++pass)
    buffers.plan.enqueue(buffers.packed.get(), buffers.transformed.get(), Direction::forward,
                         buffers.stream.get());
  launch_after_fft(after_, buffers.transformed.get(), before_.length, buffers.scalings.get(),
                   rows.pixels, spectra, buffers.stream.get());
}

}  // namespace centerburst::cuda
