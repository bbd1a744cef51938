// The mean over the sweeps, or its standard error.

#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

Gather all_sweeps(const Options& options, const Signal& signal, Product product) {
  if (!signal.sweep_axis) options.reject("needs input.sweep_axis. Add that, or remove it.");
  const Index count = signal.pixels[*signal.sweep_axis];
  if (count < 2 && product == Product::noise)
    options.reject("write_noise", "needs two sweeps or more, and the input has one. Turn it off.");
  Gather sweeps(signal.pixels);
  sweeps.axes[*signal.sweep_axis] = {.step = count, .count = count};
  return sweeps;
}

class AverageSweeps final : public Stage {
 public:
  AverageSweeps(const Options& options, Signal& signal, StageContext& context)
      : bins_(signal.length),
        sweeps_(all_sweeps(options, signal, context.product())),
        gives_noise_(context.product() == Product::noise) {
    if (signal.is_complex) {
      options.reject(
          "would average complex spectra, and opposite directions would cancel. Put "
          "phase_correction or calibration before it, or remove input.sweep_axis to keep each "
          "sweep.");
    }
    signal.apply(sweeps_);
    signal.is_averaged = true;
  }

  [[nodiscard]] ReferencePixel evaluate(const Shape& position,
                                        const Upstream& upstream) const override {
    ReferencePixel pixel{};
    PixelMean sweeps;
    std::uint32_t flags = 0;
    for_each_point(sweeps_.needs(Box::at(position)), [&](const Shape& sweep) {
      pixel = upstream(sweep);
      sweeps.add(pixel);
      flags |= pixel.flags;
    });
    sweeps.store_mean(pixel);
    if (gives_noise_) pixel.x = sweeps.standard_error();
    pixel.flags = flags;
    pixel.position = position;
    return pixel;
  }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(op::Average{gives_noise_}); }

  [[nodiscard]] Index reference_bytes() const override { return 8 * bins_ * size_of<double>; }

 private:
  Index bins_;
  Gather sweeps_;
  bool gives_noise_;
};

}  // namespace

template <>
StageType describe_stage<stage::AverageSweeps>() {
  return {
      .name = "average_sweeps",
      .summary =
          "Takes the mean over input.sweep_axis. Implied after calibration, or else after fft",
      .options =
          {{.name = "write_noise",
            .type = OptionType::boolean,
            .help = "adds /noise to the output: the standard error of the result over the sweeps",
            .fallback = "false",
            .field = field<&stage::AverageSweeps::write_noise>}},
      .follows = {"fft", "calibration"},
      .needs = {"fft"},
      .at_most_once = true,
      .make = make_stage<AverageSweeps>};
}

}  // namespace centerburst
