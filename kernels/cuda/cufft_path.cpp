#include "kernels/cuda/cufft_path.hpp"

#include <algorithm>
#include <bit>

#include "kernels/cuda/cuda_backend.hpp"

namespace centerburst::cuda {
namespace {

constexpr Index most_batches_in_flight = 3;

/// Up to this length half a batch still fills the GPU. Two such, transformed in place, mostly stay
/// in the second-level cache.
constexpr Index longest_in_place = 8192;
constexpr Index in_place_batches_in_flight = 2;

/// A segment's transform has so many bins for each sample of its reach. A quintic B-spline then
/// interpolates within 1e-7.
constexpr Index segment_oversampling = 16;

/// For transforms of that length, of which cuFFT sees so many points.
Index batch_of(Index length, Index points, bool in_place) {
  if (in_place) return CufftPlan::batch_for(2 * length);
  // Very long scans often come alone, and each pays for a whole batch.
  return CufftPlan::batch_for(length > batch_points / 16 ? length : points);
}

Index batches_in_flight(Index length, bool in_place) {
  if (length > batch_points) return 1;
  return in_place ? in_place_batches_in_flight : most_batches_in_flight;
}

}  // namespace

CufftPath::Transforms::Transforms(Index points, Index batch)
    : input(allocate_device<float2>(batch * points)),
      output(allocate_device<float2>(batch * points)),
      plan({points}, batch) {}

float2* CufftPath::Transforms::enqueue(bool in_place, cudaStream_t stream) const {
  float2* result = in_place ? input.get() : output.get();
  plan.enqueue(input.get(), result, Direction::forward, stream);
  return result;
}

CufftPath::BatchBuffers::BatchBuffers(Index points, Index segment_length, Index batch)
    : main(points, batch), scalings(allocate_device<Scaling>(batch)) {
  if (segment_length > 0) segments.emplace(segment_length, batch);
}

CufftPath::CufftPath(const BeforeFft& before, const AfterFft& after, Index samples, Index passes,
                     Index expected_pixels)
    : before_(before), after_(after), passes_(passes) {
  const Index length = before.length;
  const auto reach = static_cast<std::uint64_t>(std::max(before.weights.phase_reach, 1));
  const Index for_phase = needs_phase(after.bin_value)
                              ? static_cast<Index>(std::bit_ceil(segment_oversampling * reach))
                              : 0;
  by_halves_ = length % 2 == 0 && samples <= length && 4 * for_phase <= length;
  if (by_halves_) segment_length_ = static_cast<int>(for_phase);
  in_place_ = !by_halves_ && length <= longest_in_place;
  const Index points = by_halves_ ? length / 2 : length;
  batch_ = batch_of(length, points, in_place_);
  while (std::ssize(buffers_) <
         std::min(ceil_div(expected_pixels, batch_), batches_in_flight(length, in_place_)))
    buffers_.emplace_back(points, segment_length_, batch_);
}

void CufftPath::enqueue(const BeforeFft& before, const SampleRows& rows, float* spectra,
                        cudaStream_t stream) {
  before_ = before;

  const Index batches = ceil_div(rows.pixels, batch_);
  const Index in_flight = std::min(batches, std::ssize(buffers_));

  for (Index i = 0; i < in_flight; ++i)
    order_streams(stream, input_ready_, buffers_[i].stream.get());
  for (Index number = 0; number < batches; ++number) {
    const Index first = number * batch_;
    const SampleRows some = rows.slice(first, std::min(batch_, rows.pixels - first));
    enqueue_batch(buffers_[number % in_flight], some, spectra + first * after_.floats());
  }
  for (Index i = 0; i < in_flight; ++i)
    order_streams(buffers_[i].stream.get(), buffers_[i].done, stream);
}

void CufftPath::enqueue_batch(const BatchBuffers& buffers, const SampleRows& rows,
                              float* spectra) const {
  cudaStream_t stream = buffers.stream.get();
  const auto& segments = buffers.segments;
  CufftArrays arrays{by_halves_,
                     in_place_,
                     buffers.main.input.get(),
                     segment_length_,
                     segments ? segments->input.get() : nullptr,
                     buffers.main.output.get(),
                     buffers.scalings.get()};
  launch_before_fft(before_, after_.bin_value, rows, arrays, stream);
  for (Index pass = 0; pass < passes_; ++pass) {
    arrays.main = buffers.main.enqueue(in_place_ && pass + 1 == passes_, stream);
    if (segments) arrays.segments = segments->enqueue(false, stream);
  }
  launch_after_fft(after_, arrays, before_.length, rows.pixels, spectra, stream);
}

}  // namespace centerburst::cuda
