// Sample i of the pixel (y, x) becomes that of (y + dy[i], x + dx[i]), (dy, dx) being how far the
// scene had moved over a staring camera's detector in that frame.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "stages/motion.hpp"
#include "stages/reference_motion.hpp"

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
  const auto measured = context.measured_motion(
      {.is_scan = false,
       .remedy = "steady.offsets",
       .tries_key_frames = read_interpolation(options) == InterpolationKind::linear});
  return measured ? measured
                  : std::make_shared<const Motion>(Motion{std::vector<double>(volume(shape))});
}

/// The pixels that offsets along one of the two axes reach.
Gather::Reach reach_of(const std::vector<double>& offsets, std::size_t which, Index length,
                       int margin) {
  double least = 0;
  double most = 0;
  for (std::size_t i = which; i < offsets.size(); i += 2) {
    least = std::min(least, offsets[i]);
    most = std::max(most, offsets[i]);
  }
  const Index first = std::max(static_cast<Index>(std::floor(least)) - margin, -length);
  return {.first = first,
          .count = std::min(static_cast<Index>(std::ceil(most)) + margin, length) - first + 1};
}

class Steady final : public Stage {
 public:
  Steady(const Options& options, Signal& signal, StageContext& context)
      : samples_(signal.length),
        parts_(signal.parts()),
        pixels_(signal.pixels),
        kind_(read_interpolation(options)) {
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
    motion_ = signal.motion;
    sweep_flags_.resize(signal.sweeps());
    for (std::size_t frame = 0; frame < motion_->is_bridged.size(); ++frame) {
      if (motion_->is_bridged[frame]) sweep_flags_[frame / samples_] = flag::gap;
    }
    axes_ = {axes[0], axes[1], signal.sweep_axis.value_or(-1)};
    Gather around(signal.pixels);
    for (std::size_t i = 0; i < 2; ++i) {
      const Index length = signal.pixels[axes[i]];
      around.axes[axes[i]] = reach_of(motion_->offsets, i, length, margin_of(kind_));
      knots_[i] = knots_of_detector(kind_, length);
    }
    signal.apply(around);
  }

  [[nodiscard]] ReferencePixel evaluate(const Shape& position,
                                        const Upstream& upstream) const override {
    if (!motion_) return upstream(position);
    const Index sweep = axes_.sweeps >= 0 ? position[axes_.sweeps] : 0;
    auto along = ReferenceAxis::of_detector(kind_, pixels_[axes_.along]);
    auto across = ReferenceAxis::of_detector(kind_, pixels_[axes_.across]);
    ReadingSum sum(upstream, position, axes_, samples_, parts_);
    for (Index sample = 0; sample < samples_ && !sum.is_lost(); ++sample) {
      const double* offset = &motion_->offsets[2 * (sweep * samples_ + sample)];
      const ReadingWeights rows =
          along.on_detector(static_cast<double>(position[axes_.along]) + offset[0]);
      const ReadingWeights columns =
          across.on_detector(static_cast<double>(position[axes_.across]) + offset[1]);
      if (rows.weights.size() == 0 || columns.weights.size() == 0) sum.lose();
      for (Index row = 0; row < rows.weights.size(); ++row) {
        for (Index column = 0; column < columns.weights.size(); ++column)
          sum.add(sample, rows.first + row, columns.first + column,
                  rows.weights[row] * columns.weights[column]);
      }
    }
    return sum.finish(sweep_flags_[sweep]);
  }

  void lower(std::vector<Op>& ops) const override {
    if (!motion_) return;
    ops.emplace_back(op::Steady{motion_->offsets,
                                2 * samples_,
                                sweep_flags_,
                                {kind_, knots_[0]},
                                {kind_, knots_[1]},
                                {axes_}});
  }

  [[nodiscard]] Index reference_bytes() const override {
    return ReadingSum::bytes(samples_, kind_);
  }

  [[nodiscard]] std::optional<std::string> warning(Index /*zpd*/) const override {
    if (!motion_ || motion_->is_bridged.empty()) return {};
    return describe_gaps(*motion_, "The spectra of their sweeps", "steady.offsets");
  }

 private:
  Index samples_;
  Index parts_;
  Shape pixels_;
  InterpolationKind kind_;
  /// Null if there is nothing to do.
  std::shared_ptr<const Motion> motion_;
  std::vector<std::uint32_t> sweep_flags_;
  std::array<std::vector<Knot>, 2> knots_;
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
                                    field<&stage::Steady::offsets>),
                      interpolation_option(field<&stage::Steady::interpolation>)},
          .follows = {"dark", "flat_field"},
          .follows_motion = true,
          .at_most_once = true,
          .make = make_stage<Steady>};
}

}  // namespace centerburst
