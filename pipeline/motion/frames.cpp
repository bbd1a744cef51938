#include "pipeline/motion/frames.hpp"

#include "kernels/cpu/simd_kernels.hpp"

namespace centerburst {
namespace {

/// More pixels would cost time and add nothing to the accuracy.
constexpr Index patch_pixels = 256 * Index{256};
constexpr Index patch_side = 256;
/// A scan moves along the rows, so it takes longer ones.
constexpr Index scan_patch_columns = 512;

}  // namespace

Frames::Frames(const ChainSet& chains, const Source& input)
    : chains_(chains),
      input_(input),
      patch_(chains.geometry.samples_of(Box::whole(chains.geometry.pixel_shape))) {
  const Geometry& geometry = chains.geometry;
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

Plane Frames::whole_size() const {
  const Shape whole = input_.storage().shape;
  return {row_axis_ ? whole[*row_axis_] : 1, whole[column_axis_]};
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
  const Program& program = chains_.results.front().program;
  if (program.motion_op() == 0) return;
  // The frame passes the detector's ops as one row of readings, and so do its maps.
  const auto readings = static_cast<int>(x.size());
  const auto aim_at_frame = [&]<class View>(View& view) {
    if constexpr (std::is_same_v<View, TableView>) {
      if (!view.exists()) return;
      const auto& map = chains_.tables[program.tables[view.slot].number].map;
      const Shape stored = map->storage().shape;
      Readings& values = maps[view.slot];
      if (values.size() == 0 || stored[time_axis_] > 1 ||
          (sweep_axis_ && stored[*sweep_axis_] > 1)) {
        const auto repeated = repeat_source(map, stored, input_.storage().shape);
        values = take_frame(read_as_doubles(*repeated, frame), frame, 0);
      }
      view = {view.slot, values.data(), readings};
    }
  };
  std::vector<SampleOp> ops;
  for (Index i = 0; i < program.motion_op(); ++i)
    for_each_view(ops.emplace_back(std::get<SampleOp>(program.ops[i])), aim_at_frame);
  const SampleRows row{x.data(), {SampleType::float64}, readings, 1, 1, nullptr, nullptr};
  Readings corrected(x.rows(), x.cols());
  PixelSamples pixel(row, 0, corrected.data());
  cpu::select_kernels("auto").correct(op::Load{}, ops, row, pixel);
  x.swap(corrected);
}

void Frames::for_each(Index first, Index end, Index at_once,
                      const std::function<void(Index, Image&)>& visit) const {
  const Index per_sweep = patch_.extent[time_axis_];
  Maps maps(chains_.results.front().program.tables.size());
  for (Box box = patch_; first < end; first += box.extent[time_axis_]) {
    if (sweep_axis_) box.start[*sweep_axis_] = first / per_sweep;
    box.start[time_axis_] = first % per_sweep;
    box.extent[time_axis_] = std::min({at_once, end - first, per_sweep - first % per_sweep});
    const std::vector<double> samples = read_as_doubles(input_, box);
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
