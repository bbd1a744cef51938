#include "pipeline/live/sweep_sources.hpp"

#include <numeric>

namespace centerburst {
namespace {

/// Every `stride`-th place along the first axis, from `first`.
class ChosenSweeps final : public Source {
 public:
  ChosenSweeps(std::shared_ptr<const Source> source, Index first, Index stride)
      : source_(std::move(source)), first_(first), stride_(stride) {}

  [[nodiscard]] Storage storage() const override {
    Storage own = source_->storage();
    own.shape.front() = ceil_div(own.shape.front() - first_, stride_);
    return own;
  }

  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    Box one = box;
    one.extent.front() = 1;
    const Index bytes = volume(one.extent) * source_->storage().format.bytes();
    for (Index sweep = 0; sweep < box.extent.front(); ++sweep) {
      one.start.front() = first_ + (box.start.front() + sweep) * stride_;
      source_->read(one, target + sweep * bytes, scratch);
    }
  }

 private:
  std::shared_ptr<const Source> source_;
  Index first_;
  Index stride_;
};

/// From one of the source's sweeps that serve a sweep of the cube to the next.
Index sweep_stride(const ChainSet& cube, const SourceFit& fit) {
  const Index sweeps = fit.shape.front();
  const std::optional<Index> directions = cube.geometry.directions;
  const bool is_by_direction =
      fit.kind == SourceFit::Kind::interferograms || fit.kind == SourceFit::Kind::paths_of_source;
  return directions && is_by_direction ? std::min(*directions, sweeps) : sweeps;
}

}  // namespace

Index sweep_period(const ChainSet& cube) {
  Index period = 1;
  for (const auto& [title, fit] : cube.fits) period = std::lcm(period, sweep_stride(cube, fit));
  return period;
}

std::shared_ptr<const Source> part_for_sweep(const ChainSet& cube, const SourceFit& fit,
                                             std::shared_ptr<const Source> source, Index sweep) {
  const Index stride = sweep_stride(cube, fit);
  return std::make_shared<ChosenSweeps>(repeat_source(std::move(source), fit.shape, fit.shape),
                                        sweep % stride, stride);
}

}  // namespace centerburst
