// The mean over the sweeps.

#include <fmt/core.h>

#include "stages/standard_error.hpp"
#include "stages/sweeps.hpp"
#include "stages/temperature.hpp"

namespace centerburst {
namespace {

class AverageSweeps final : public Stage {
 public:
  AverageSweeps(const op::SweepChoice& choice, const Signal& input, const StageContext& context)
      : choice_(choice), input_(input) {
    if (Temperature::is_wanted(context)) temperature_.emplace(input);
  }

  [[nodiscard]] ReferencePixel evaluate(const Shape& position,
                                        const Upstream& upstream) const override {
    PixelMean mean;
    ReferencePixel pixel =
        take_chosen_sweeps(choice_, input_, position, 0, 1, upstream,
                           [&](Index /*number*/, const ReferencePixel& sweep) { mean.add(sweep); });
    mean.store_mean(pixel);
    if (temperature_) temperature_->apply(pixel);
    return pixel;
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::Average{choice_});
    if (temperature_) ops.emplace_back(temperature_->op());
  }

  [[nodiscard]] Index reference_bytes() const override {
    return 11 * input_.length * size_of<double>;
  }

 private:
  op::SweepChoice choice_;
  Signal input_;
  std::optional<Temperature> temperature_;
};

std::unique_ptr<Stage> make_average(const Options& options, Signal& signal, StageContext& context) {
  if (!signal.sweep_axis) options.reject("needs input.sweep_axis. Add that, or remove it.");
  if (signal.is_complex) {
    options.reject(
        "would average complex spectra, and opposite directions would cancel. Put "
        "phase_correction or calibration before it, or keep each sweep: remove input.sweep_axis, "
        "or give the pattern of input.sweeps as input.path.");
  }
  const Signal input = signal;
  const bool gives_mean =
      context.product() != Product::noise && context.product() != Product::uncertainty;
  if (!gives_mean && input.sweeps() < 2) {
    options.reject(context.product() == Product::noise ? "write_noise" : "write_uncertainty",
                   fmt::format("needs two sweeps or more, and {} one. Turn it off.",
                               input.is_co_added ? "co_add leaves" : "the input has"));
  }
  op::SweepChoice choice{rejects_outliers(context)};
  // After `co_add`, the verdicts are on other sweeps than these.
  if (choice.rejects && !input.is_co_added && input.sweeps() > 1) {
    survey::Tasks& tasks = context.survey_tasks();
    choice.verdicts.is_used = tasks.finds_outliers = tasks.rejects_outliers = true;
  }
  Gather sweeps(signal.pixels);
  sweeps.axes[*signal.sweep_axis] = {.step = input.sweeps(), .count = input.sweeps()};
  signal.apply(sweeps);
  signal.is_averaged = true;
  if (gives_mean) return std::make_unique<AverageSweeps>(choice, input, context);
  return make_standard_error(choice, input, context);
}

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
            .field = field<&stage::AverageSweeps::write_noise>},
           reject_outliers_option(field<&stage::AverageSweeps::reject_outliers>),
           {.name = "write_uncertainty",
            .type = OptionType::boolean,
            .help = "adds /uncertainty: the same, with the noise of the views or the background "
                    "counted",
            .fallback = "false",
            .field = field<&stage::AverageSweeps::write_uncertainty>,
            .is_new = true}},
      .follows = {"fft", "calibration"},
      .needs = {"fft"},
      .at_most_once = true,
      .make = make_average};
}

}  // namespace centerburst
