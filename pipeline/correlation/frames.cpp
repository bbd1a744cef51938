#include "pipeline/correlation/frames.hpp"

#include "core/overloaded.hpp"

namespace centerburst {
namespace {

/// More pixels would cost time and add nothing to the accuracy.
constexpr Index patch_pixels = 256 * Index{256};
constexpr Index patch_side = 256;
/// A scan moves along the rows, so it takes longer ones.
constexpr Index scan_patch_columns = 512;

}  // namespace

Frames::Frames(const JobPlan& plan, const FrameSupply& supply)
    : plan_(plan),
      supply_(supply),
      patch_(plan.geometry.samples_of(Box::whole(plan.geometry.pixel_shape))) {
  const Geometry& geometry = plan.geometry;
  std::vector<Index> others;
  for (Index axis = 0; axis < std::ssize(geometry.pixel_shape); ++axis) {
    if (axis != geometry.frame_axis && axis != geometry.sweep_axis)
      others.push_back(geometry.stored_axis(axis));
  }
  time_axis_ = geometry.frame_axis ? geometry.stored_axis(*geometry.frame_axis) : geometry.opd_axis;
  column_axis_ = geometry.frame_axis ? geometry.opd_axis : others.back();
  if (!others.empty()) row_axis_ = others.front();
  count_ = patch_.extent[time_axis_];
  if (geometry.sweep_axis) {
    sweep_axis_ = geometry.stored_axis(*geometry.sweep_axis);
    count_ *= std::exchange(patch_.extent[*sweep_axis_], 1);
  }
  const auto narrow = [&](Index axis, Index most) {
    patch_.start[axis] = std::max<Index>(patch_.extent[axis] - most, 0) / 2;
    return patch_.extent[axis] = std::min(patch_.extent[axis], most);
  };
  size_.columns = narrow(column_axis_, geometry.frame_axis ? scan_patch_columns : patch_side);
  size_.rows =
      row_axis_ ? narrow(*row_axis_, std::min(patch_side, patch_pixels / size_.columns)) : 1;
}

bool Frames::are_interleaved() const { return time_axis_ > column_axis_; }

Frames::Readings Frames::take_frame(const std::vector<double>& values, const Box& box,
                                    Index frame) const {
  const auto stride = [&](Index axis) {
    return volume({box.extent.begin() + axis + 1, box.extent.end()});
  };
  return Readings::Map(&values[frame * stride(time_axis_)], size_.rows, size_.columns,
                       Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>(
                           stride(column_axis_), row_axis_ ? stride(*row_axis_) : 1));
}

void Frames::correct(Readings& x, const Box& frame, Maps& maps) const {
  const Program& program = plan_.spectra.program;
  const auto map = [&](TableSlot slot) -> const Readings& {
    const Feed& feed = plan_.tables[program.tables[slot].number].feed;
    if (maps[slot].size() == 0 || feed.stored[time_axis_] > 1 ||
        (sweep_axis_ && feed.stored[*sweep_axis_] > 1))
      maps[slot] = take_frame(supply_.map(feed, frame), frame, 0);
    return maps[slot];
  };
  const Overloaded apply{[&](const op::Rescale& op) {
                           if (op.offset != no_table) x -= map(op.offset);
                           if (op.gain_offset != no_table) {
                             x /= map(op.gain) - map(op.gain_offset);
                           } else if (op.gain != no_table) {
                             x /= map(op.gain);
                           }
                         },
                         [&](const op::Polynomial& op) {
                           Readings sum = Readings::Zero(x.rows(), x.cols());
                           for (Index k = std::ssize(*op.coefficients) - 1; k >= 0; --k)
                             sum = (sum + (*op.coefficients)[k]) * x;
                           x = sum;
                         },
                         [](const auto& /*op*/) {}};
  for (Index i = 0; i < program.motion_op(); ++i) std::visit(apply, program.ops[i]);
}

void Frames::for_each(Index first, Index end, Index at_once,
                      const std::function<void(Index, Image&)>& visit) const {
  const Index per_sweep = patch_.extent[time_axis_];
  Maps maps(plan_.spectra.program.tables.size());
  for (Box box = patch_; first < end; first += box.extent[time_axis_]) {
    if (sweep_axis_) box.start[*sweep_axis_] = first / per_sweep;
    box.start[time_axis_] = first % per_sweep;
    box.extent[time_axis_] = std::min({at_once, end - first, per_sweep - first % per_sweep});
    const std::vector<double> samples = supply_.samples(box);
    Box one = box;
    one.extent[time_axis_] = 1;
    for (Index i = 0; i < box.extent[time_axis_]; ++i, ++one.start[time_axis_]) {
      Readings readings = take_frame(samples, box, i);
      correct(readings, one, maps);
      Image frame = readings.cast<float>();
      visit(first + i, frame);
    }
  }
}

}  // namespace centerburst
