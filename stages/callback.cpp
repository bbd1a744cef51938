// x <- whatever the caller's function makes of it, in float32

#include <fmt/core.h>

#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

/// Adds to each view what the kernels do not know.
Callback with_axis_and_origin(std::shared_ptr<const Callback> callback, const Signal& signal) {
  Shape corner = signal.origin;
  for (const Gather& gather : signal.gathers) {
    for (std::size_t axis = 0; axis < corner.size(); ++axis) corner[axis] /= gather.axes[axis].step;
  }
  return [callback = std::move(callback), corner, axis = signal.coordinates(),
          name = signal.axis_name(), unit = signal.axis_unit()](StageView view) {
    Shape origin = corner;
    std::ranges::transform(origin, view.origin, origin.begin(), std::plus<>());
    view.origin = origin;
    view.axis = axis;
    view.axis_name = name;
    view.axis_unit = unit;
    (*callback)(view);
  };
}

double norm_of_numbers(const Values& values) {
  return values.isFinite().select(values, 0).matrix().norm();
}

class CallbackStage final : public PixelStage {
 public:
  CallbackStage(const Options& options, Signal& signal, StageContext& context)
      : callback_(with_axis_and_origin(context.callback(options), signal)),
        call_{&callback_, signal.zpd_level == std::ssize(signal.gathers), signal.is_complex},
        length_(signal.length),
        is_spectrum_(signal.is_spectrum()) {
    if (!is_spectrum_ && context.comes_after("phase_correction")) {
      options.reject(
          "stands between phase_correction and fft, which work as one. Move it above the one or "
          "below the other.");
    }
  }

  void apply(ReferencePixel& pixel) const override {
    Eigen::ArrayXXf values = pixel.x.transpose().cast<float>();
    const Shape shape =
        with_axis(Shape(pixel.position.size(), 1), std::ssize(pixel.position), length_);
    const auto zpd = static_cast<std::int32_t>(pixel.zpd);
    (*call_.callback)({{values.data(), {SampleType::float32, values.rows() == 2}, shape},
                       pixel.position,
                       call_.has_zpd ? &zpd : nullptr,
                       &pixel.flags,
                       nullptr,
                       &pixel.flags});
    if (is_spectrum_) {
      const double before = norm_of_numbers(pixel.x);
      pixel.x = values.transpose().cast<double>();
      // A function that enlarges the values enlarges their errors too.
      if (const double after = norm_of_numbers(pixel.x); after > before && before > 0)
        pixel.sensitivity *= after / before;
    } else {
      pixel.replace_samples(values.transpose().cast<double>());
    }
  }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(call_); }

  [[nodiscard]] Index reference_bytes() const override { return 3 * length_ * size_of<double>; }

 private:
  Callback callback_;
  op::Call call_;
  Index length_;
  bool is_spectrum_;
};

Json write_callback(const void* typed, const OptionSpec& /*option*/, Recipe& recipe) {
  const std::string name = fmt::format("callback {}", recipe.callbacks.size() + 1);
  recipe.callbacks.emplace(name, *static_cast<const Callback*>(typed));
  return name;
}

}  // namespace

template <>
StageType describe_stage<Callback>() {
  return {.name = "callback",
          .summary = "Runs a function of the program that embeds the library",
          .options = {{.name = "name",
                       .type = OptionType::text,
                       .help = "under which the program gave it",
                       .field = write_callback}},
          .make = make_stage<CallbackStage>};
}

}  // namespace centerburst
