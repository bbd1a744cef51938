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

Field ScanFrames::map_at(const Options& source, const Box& frame) const {
  const ArrayInfo array = files_.describe(source);
  if (array.format.is_complex) source.reject("is complex. It must be real.");
  const Shape stored = geometry_.fit_source(source, array, geometry_.pixel_shape, {1, columns()});
  const auto repeated = repeat_source(files_.open(source), stored, storage_.shape);
  return take(read_as_doubles(*repeated, frame), frame, 0);
}

Field ScanFrames::corrected(Field readings, const Box& frame) const {
  Field dark = Field::Zero(readings.rows(), readings.cols());
  for (const auto& [type, options] : config_.stages) {
    if (type->name == "dark") {
      dark = map_at(options.source("frame"), frame);
      readings -= dark;
    } else if (type->name == "flat_field") {
      const Options* lit = options.find_source("frame");
      readings /=
          lit != nullptr ? map_at(*lit, frame) - dark : map_at(options.source("gain"), frame);
    } else if (type->name == "nonlinearity") {
      Field sum = Field::Zero(readings.rows(), readings.cols());
      const auto coefficients = options.get<std::vector<double>>("coefficients");
      for (std::size_t i = coefficients.size(); i > 0; --i)
        sum = (sum + coefficients[i - 1]) * readings;
      readings = sum;
    } else {
      break;
    }
  }
  return readings;
}

void ScanFrames::for_each(Index first, Index end,
                          const std::function<void(const Frame&)>& visit) const {
  const Saturation saturation = read_saturation(config_.instrument)
                                    .within(storage_.saturation)
                                    .within(saturation_of(storage_.format.type));
  const Index per_sweep = storage_.shape[frame_axis_];
  for (Box box = Box::whole(storage_.shape); first < end; first += box.extent[frame_axis_]) {
    if (geometry_.sweep_axis) {
      const Index axis = geometry_.stored_axis(*geometry_.sweep_axis);
      box.start[axis] = first / per_sweep;
      box.extent[axis] = 1;
    }
    box.start[frame_axis_] = first % per_sweep;
    box.extent[frame_axis_] =
        std::min({frames_at_once_, end - first, per_sweep - first % per_sweep});
    const std::vector<double> values = read_as_doubles(*source_, box);
    Box one = box;
    one.extent[frame_axis_] = 1;
    for (Index i = 0; i < box.extent[frame_axis_]; ++i, ++one.start[frame_axis_]) {
      const Field readings = take(values, box, i);
      const double top = readings.isFinite().select(readings, 0).maxCoeff();
      const double high =
          piles_up_at(top, readings) ? std::min(top, saturation.high) : saturation.high;
      Frame frame{corrected(readings, one), {}};
      frame.unsaturated =
          (readings > saturation.low && readings < high).select(frame.values, std::nan(""));
      visit(frame);
    }
  }
}

}  // namespace centerburst::characterize
