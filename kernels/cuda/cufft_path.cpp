#include "kernels/cuda/cufft_path.hpp"

#include <algorithm>

#include "kernels/cuda/cuda_backend.hpp"

namespace centerburst::cuda {
namespace {

constexpr Index max_lanes = 3;

/// Makes `waiting` wait for what `leading` has been given so far.
void chain_streams(cudaStream_t leading, const Event& event, cudaStream_t waiting) {
  check(cudaEventRecord(event.get(), leading), "order its work");
  check(cudaStreamWaitEvent(waiting, event.get()), "order its work");
}

}  // namespace

CufftPath::Lane::Lane(Index length, Index batch)
    : packed(allocate_device<float2>(batch * length)),
      transformed(allocate_device<float2>(batch * length)),
      scalings(allocate_device<Scaling>(batch)),
      plan({length}) {}

CufftPath::CufftPath(const Front& front, const Back& back, Index passes, Index expected_pixels)
    : front_(front), back_(back), passes_(passes), batch_(CufftPlan::batch_for(front.length)) {
  const Index lanes =
      front.length > batch_points ? 1 : std::min(ceil_div(expected_pixels, batch_), max_lanes);
  while (std::ssize(lanes_) < lanes) lanes_.emplace_back(front.length, batch_);
}

void CufftPath::enqueue(const Rows& rows, const TableView& given_zpd, float* spectra,
                        cudaStream_t stream) {
  front_.given_zpd = given_zpd;
  const Index spectrum_floats = Index{back_.bins} * (back_.finish == Finish::complex ? 2 : 1);
  const Index batches = ceil_div(rows.pixels, batch_);
  const Index lanes = std::min(batches, std::ssize(lanes_));

  for (Index i = 0; i < lanes; ++i) chain_streams(stream, input_ready_, lanes_[i].stream.get());
  for (Index number = 0; number < batches; ++number) {
    const Index first = number * batch_;
    const Rows some = rows.slice(first, std::min(batch_, rows.pixels - first));
    enqueue_batch(lanes_[number % lanes], some, spectra + first * spectrum_floats);
  }
  for (Index i = 0; i < lanes; ++i) chain_streams(lanes_[i].stream.get(), lanes_[i].done, stream);
}

void CufftPath::enqueue_batch(const Lane& lane, const Rows& rows, float* spectra) const {
  launch_front(front_, rows, lane.packed.get(), lane.scalings.get(), lane.stream.get());
  for (Index pass = 0; pass < passes_; ++pass)
    lane.plan.enqueue(lane.packed.get(), lane.transformed.get(), Direction::forward,
                      lane.stream.get());
  launch_back(back_, lane.transformed.get(), front_.length, lane.scalings.get(), rows.pixels,
              spectra, lane.stream.get());
}

}  // namespace centerburst::cuda
