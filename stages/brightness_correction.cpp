// x <- x mean(x) / low(x), low(x) being the least-squares cubic spline whose pieces are half a
// period of the cutoff long.

#include <fmt/core.h>

#include <cmath>

#include "core/lazy.hpp"
#include "stages/reference_fits.hpp"
#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

/// Below this fraction of its mean, the low-passed signal is no measure of the brightness.
constexpr double least_brightness = 0.01;
constexpr Index shortest_piece = 8;

struct LowPass {
  TrendFit fit;
  Lazy<ReferenceFit> reference;
};

class BrightnessCorrection final : public PixelStage {
 public:
  BrightnessCorrection(const Options& options, const Signal& signal, StageContext& context)
      : samples_(signal.length) {
    const double piece = 1 / (2 * options.get<double>("cutoff") * signal.opd_step_cm);
    if (samples_ < shortest_piece)
      options.reject(
          fmt::format("needs {} samples. Remove it, or check input.opd_axis.", shortest_piece));
    if (piece < shortest_piece) {
      options.reject(
          "cutoff",
          fmt::format("would let the fringes into the brightness. Lower it to {:.3g} cm-1 or less.",
                      1 / (2 * shortest_piece * signal.opd_step_cm)));
    }
    low_pass_ = context.once([&] {
      const auto range = static_cast<double>(samples_ - 1);
      const double pieces = std::max(std::round(range / piece), 1.0);
      context.reserve(TrendFit::bytes(static_cast<Index>(pieces)) +
                      reference_spline_bytes(3, static_cast<Index>(pieces) + 1, 0));
      std::vector<double> breaks = even_points(static_cast<Index>(pieces) + 1);
      for (double& end : breaks) end = end * range / pieces;
      return LowPass{TrendFit(breaks), Lazy<ReferenceFit>([breaks, samples = samples_] {
                       return reference_spline(3, breaks, even_points(samples),
                                               even_points(samples));
                     })};
    });
    if (context.is_validated()) low_pass_->reference.get();
  }

  void apply(ReferencePixel& pixel) const override {
    const Eigen::ArrayXd brightness = low_pass_->reference.get()(pixel.x) / pixel.x.mean();
    // Dividing by 0 loses the pixel.
    pixel.replace_samples(
        pixel.x / (brightness >= least_brightness && brightness.isFinite()).select(brightness, 0));
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::DivideByTrend(low_pass_->fit, least_brightness));
  }

  [[nodiscard]] Index reference_bytes() const override { return 5 * samples_ * size_of<double>; }

 private:
  Index samples_;
  std::shared_ptr<const LowPass> low_pass_;
};

}  // namespace

template <>
StageType describe_stage<stage::BrightnessCorrection>() {
  return {.name = "brightness_correction",
          .summary =
              "Divides by the low-passed signal, which removes slow changes of brightness during a "
              "scan. It needs the detector's DC level",
          .options = {{.name = "cutoff",
                       .type = OptionType::positive_real,
                       .help = "the wavenumber in cm-1 below which the signal counts as "
                               "brightness; keep it under a fifth of the lowest that has light",
                       .fallback = "50",
                       .field = field<&stage::BrightnessCorrection::cutoff>}},
          .precedes = {"dc_removal", "zpd", "fft"},
          .needs_real_samples = true,
          .gives_nan_if = "the samples have no DC level, as behind AC coupling",
          .make = make_stage<BrightnessCorrection>};
}

}  // namespace centerburst
