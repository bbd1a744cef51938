// Sample i of the pixel (y, x) becomes that of (y + dy[i], x + dx[i]), (dy, dx) being how far the
// scene had moved over a staring camera's detector in that frame.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "stages/motion.hpp"

namespace centerburst {
namespace {

std::shared_ptr<const Motion> read_shake(const Options& options, const Signal& signal,
                                         StageContext& context) {
  const Shape shape = signal.sweep_axis ? Shape{signal.pixels[*signal.sweep_axis], signal.length, 2}
                                        : Shape{signal.length, 2};
  context.reserve(2 * volume(shape) * size_of<double>);
  if (const Options* source = options.find_source("offsets")) {
    return std::make_shared<const Motion>(Motion{read_offsets(
        *source, {shape}, "for each frame, the rows and columns by which the scene has moved",
        context)});
  }
  const auto measured = context.measured_motion({.is_scan = false, .remedy = "steady.offsets"});
  return measured ? measured
                  : std::make_shared<const Motion>(Motion{std::vector<double>(volume(shape))});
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
  Steady(const Options& options, Signal& signal, StageContext& context)
      : samples_(signal.length), parts_(signal.parts()), pixels_(signal.pixels) {
    if (signal.frame_axis) {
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
    if (context.is_on_source()) return;
    signal.motion = *context.once([&] { return read_shake(options, signal, context); });
    offsets_ = {signal.motion, &signal.motion->offsets};
    axes_ = {axes[0], axes[1], signal.sweep_axis.value_or(-1)};
    Gather around(signal.pixels);
    for (std::size_t i = 0; i < 2; ++i)
      around.axes[axes[i]] = reach_of(*offsets_, i, signal.pixels[axes[i]]);
    signal.apply(around);
  }

  [[nodiscard]] ReferencePixel evaluate(const Shape& position,
                                        const Upstream& upstream) const override {
    if (!offsets_) return upstream(position);
    const Index first_frame = axes_.sweeps >= 0 ? position[axes_.sweeps] * samples_ : 0;
    Shape place = position;
    const auto moved = [&](Index axis, double offset, const std::function<Reading()>& read) {
      return interpolate_on_detector(static_cast<double>(position[axis]) + offset, pixels_[axis],
                                     [&](Index index) {
                                       place[axis] = index;
                                       return read();
                                     });
    };
    return pixel_from_readings(upstream, position, samples_, parts_, [&](Index sample) {
      const double* offset = &(*offsets_)[2 * (first_frame + sample)];
      return moved(axes_.along, offset[0], [&] {
        return moved(axes_.across, offset[1], [&] { return read_one(upstream, place, sample); });
      });
    });
  }

  void lower(std::vector<Op>& ops) const override {
    if (offsets_) ops.emplace_back(op::Steady{*offsets_, 2 * samples_, {axes_}});
  }

  [[nodiscard]] Index reference_bytes() const override { return 2 * samples_ * size_of<double>; }

 private:
  Index samples_;
  Index parts_;
  Shape pixels_;
  /// Null if there is nothing to do.
  Constants<double> offsets_;
  FrameView::Roles axes_{};
};

}  // namespace

template <>
StageType describe_stage<stage::Steady>() {
  return {.name = "steady",
          .summary = "Undoes a staring camera's jitter, which it measures from the frames",
          .options = {source_option("offsets",
                                    "instead, the rows and columns by which the scene has moved in "
                                    "each frame",
                                    field<&stage::Steady::offsets>)},
          .follows = {"dark", "flat_field"},
          .follows_motion = true,
          .at_most_once = true,
          .make = make_stage<Steady>};
}

}  // namespace centerburst
