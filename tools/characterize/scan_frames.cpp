#include "tools/characterize/scan_frames.hpp"

#include <algorithm>
#include <cmath>

#include "pipeline/instrument.hpp"

namespace centerburst::characterize {
namespace {

/// Whether the readings pile up at their highest value, as at the top of an ADC's range.
bool piles_up_at(double top, const Field& readings) {
  const double next = (readings < top).select(readings, -HUGE_VAL).maxCoeff();
  return (readings == top).count() > 4 * (readings == next).count();
}

}  // namespace

ScanFrames::ScanFrames(const Config& config, const OpenedFiles& files)
    : config_(config),
      files_(files),
      source_(files.open(config.input)),
      storage_(source_->storage()),
      geometry_(files.describe(config.input), config.input, config.instrument),
      frame_axis_(geometry_.stored_axis(*geometry_.frame_axis)) {
  for (Index axis = 0; axis < std::ssize(geometry_.pixel_shape); ++axis) {
    if (axis == geometry_.frame_axis || axis == geometry_.sweep_axis) {
      count_ *= geometry_.pixel_shape[axis];
    } else {
      row_axis_ = geometry_.stored_axis(axis);
      row_axes_.push_back(geometry_.pixel_shape[axis]);
    }
  }
  constexpr Index readings_at_once = Index{1} << 20;
  frames_at_once_ =
      std::clamp<Index>(readings_at_once / (volume(row_axes_) * columns()), 1, count_);
}

Index ScanFrames::reading_bytes() const {
  return storage_.scratch_bytes +
         frames_at_once_ * volume(row_axes_) * columns() * 2 * size_of<double>;
}

Field ScanFrames::take(const std::vector<double>& values, const Box& box, Index frame) const {
  const auto stride = [&](Index axis) {
    return volume({box.extent.begin() + axis + 1, box.extent.end()});
  };
  return Field::Map(&values[frame * stride(frame_axis_)], volume(row_axes_), columns(),
                    Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>(
                        stride(geometry_.opd_axis), row_axis_ ? stride(*row_axis_) : 1));
}

Field ScanFrames::map_of(std::string_view stage, std::string_view key,
                         const Field& otherwise) const {
  const Index place = find_stage(config_.stages, stage);
  const Options* source = place < 0 ? nullptr : config_.stages[place].options.find_source(key);
  if (source == nullptr) return otherwise;
  const ArrayInfo array = files_.describe(*source);
  if (array.format.is_complex) source->reject("is complex. It must be real.");
  const Shape stored = geometry_.fit_source(*source, array, geometry_.pixel_shape, {1, columns()});
  const Box first = box_of(0, 1);
  return take(read_as_doubles(*repeat_source(files_.open(*source), stored, storage_.shape), first),
              first, 0);
}

Box ScanFrames::box_of(Index first, Index most) const {
  const Index per_sweep = storage_.shape[frame_axis_];
  Box box = Box::whole(storage_.shape);
  if (geometry_.sweep_axis) {
    const Index axis = geometry_.stored_axis(*geometry_.sweep_axis);
    box.start[axis] = first / per_sweep;
    box.extent[axis] = 1;
  }
  box.start[frame_axis_] = first % per_sweep;
  box.extent[frame_axis_] = std::min(most, per_sweep - first % per_sweep);
  return box;
}

void ScanFrames::for_each(Index first, Index end,
                          const std::function<void(const Frame&)>& visit) const {
  const Saturation saturation = read_saturation(config_.instrument)
                                    .within(storage_.saturation)
                                    .within(saturation_of(storage_.format.type));
  const Field zero = Field::Zero(volume(row_axes_), columns());
  const Field dark = map_of("dark", "frame", zero);
  const Field gain = map_of("flat_field", "gain", map_of("flat_field", "frame", dark + 1) - dark);
  while (first < end) {
    const Box box = box_of(first, std::min(frames_at_once_, end - first));
    const std::vector<double> stored = read_as_doubles(*source_, box);
    for (Index i = 0; i < box.extent[frame_axis_]; ++i, ++first) {
      const Field readings = take(stored, box, i);
      const double top = readings.isFinite().select(readings, 0).maxCoeff();
      const double high =
          piles_up_at(top, readings) ? std::min(top, saturation.high) : saturation.high;
      const Field values = (readings - dark) / gain;
      visit({values, values.isFinite() && readings > saturation.low && readings < high});
    }
  }
}

}  // namespace centerburst::characterize
