// Sample i of the pixel (y, x) becomes that of (y + dy[i], x + dx[i]), (dy, dx) being how far the
// scene had moved over a staring camera's detector in that frame.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "stages/motion.hpp"
#include "stages/registry.hpp"

namespace centerburst {
namespace {

Constants<double> read_shake(const Options& options, const Signal& signal,
                             SideInputs& side_inputs) {
  const Shape shape = signal.sweep_axis ? Shape{signal.pixels[*signal.sweep_axis], signal.length, 2}
                                        : Shape{signal.length, 2};
  side_inputs.reserve(2 * volume(shape) * size_of<double>);
  if (const Options* source = options.find_source("offsets")) {
    return share(read_offsets(*source, {shape},
                              "for each frame, the rows and columns by which the scene has moved",
                              side_inputs));
  }
  const auto measured =
      side_inputs.measured_offsets({.is_scan = false, .remedy = "steady.offsets"});
  return measured ? measured : share(std::vector<double>(volume(shape)));
}

/// The pixels that offsets along one of the two axes reach.
Gather::Reach reach_of(const std::vector<double>& offsets, std::size_t which, Index length) {
  double least = 0;
  double most = 0;
  for (std::size_t i = which; i < offsets.size(); i += 2) {
    least = std::min(least, offsets[i]);
    most = std::max(most, offsets[i]);
  }
  const Index first = std::max(static_cast<Index>(std::floor(least)), -length);
  return {.first = first,
          .count = std::min(static_cast<Index>(std::ceil(most)), length) - first + 1};
}

class Steady final : public Stage {
 public:
  Steady(const Options& options, Signal& signal, SideInputs& side_inputs)
      : samples_(signal.length), parts_(signal.is_complex ? 2 : 1), pixels_(signal.pixels) {
    if (signal.scan) {
      options.reject(
          "is for a staring camera. Remove it, and set instrument.scan.columns_per_frame "
          "to auto.");
    }
    const std::vector<Index> axes = signal.spatial_axes();
    if (axes.size() != 2) {
      options.reject(
          fmt::format("needs frames of rows and columns, and these have {} axes. Check "
                      "input.sweep_axis, or remove it.",
                      axes.size()));
    }
    // A source was recorded at another time, and so did not share the jitter.
    if (signal.is_source) return;
    signal.offsets = *side_inputs.once([&] { return read_shake(options, signal, side_inputs); });
    shake_ = {axes[0], axes[1], signal.sweep_axis, signal.offsets};
    Gather around(signal.pixels);
    for (std::size_t i = 0; i < 2; ++i)
      around.axes[axes[i]] = reach_of(*shake_.offsets, i, signal.pixels[axes[i]]);
    signal.apply(around);
  }

  [[nodiscard]] ReferencePixel evaluate(const Shape& position,
                                        const Upstream& upstream) const override {
    if (!shake_.offsets) return upstream(position);
    const Index first_frame = shake_.sweep_axis ? position[*shake_.sweep_axis] * samples_ : 0;
    Shape place = position;
    const auto moved = [&](Index axis, double offset, const std::function<Reading()>& read) {
      return interpolate_on_detector(static_cast<double>(position[axis]) + offset, pixels_[axis],
                                     [&](Index index) {
                                       place[axis] = index;
                                       return read();
                                     });
    };
    return pixel_from_readings(upstream, position, samples_, parts_, [&](Index sample) {
      const double* offset = &(*shake_.offsets)[2 * (first_frame + sample)];
      return moved(shake_.row_axis, offset[0], [&] {
        return moved(shake_.column_axis, offset[1],
                     [&] { return read_one(upstream, place, sample); });
      });
    });
  }

  void lower(std::vector<Op>& ops) const override {
    if (shake_.offsets) ops.emplace_back(shake_);
  }

  [[nodiscard]] Index reference_bytes() const override { return 2 * samples_ * size_of<double>; }

 private:
  Index samples_;
  Index parts_;
  Shape pixels_;
  /// Without offsets if there is nothing to do.
  op::Steady shake_{};
};

}  // namespace

StageType steady_stage() {
  return {.name = "steady",
          .summary = "Undoes a staring camera's jitter, which it measures from the frames",
          .options = {source_option("offsets",
                                    "instead, the rows and columns by which the scene has moved in "
                                    "each frame")},
          .follows = {"dark", "flat_field"},
          .follows_only = detector_stage_names(),
          .at_most_once = true,
          .make = make_stage<Steady>};
}

}  // namespace centerburst
