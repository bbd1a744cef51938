// T = spectrum / background, and A = -log10 T.

#include <numbers>

#include "stages/path_options.hpp"
#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

class Ratio final : public PixelStage {
 public:
  Ratio(const Options& options, Signal& signal, StageContext& context)
      : bins_(signal.length),
        ratio_{{context.restored_view({{&options.source("background"), 1}}, ViewRole::hot)},
               options.get<std::string>("result") == "absorbance"} {
    if (signal.is_complex)
      options.reject(
          "needs real spectra, and these are complex. Give their real part or their magnitude.");
    signal.quantity = options.get<std::string>("result");
    signal.units.clear();
    signal.is_density = false;
  }

  void apply(ReferencePixel& pixel) const override {
    const Eigen::ArrayXd background = pixel.table(ratio_.background.slot);
    pixel.x /= background;
    pixel.sensitivity /= background.abs();
    pixel.void_overflow();
    if (!ratio_.as_absorbance) return;
    pixel.nan_distance = pixel.nan_distance.min(pixel.x.abs() / pixel.sensitivity);
    pixel.sensitivity /= pixel.x.abs() * std::numbers::ln10;
    pixel.x = -pixel.x.log10();
    pixel.void_overflow();
  }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(ratio_); }

  [[nodiscard]] Index reference_bytes() const override { return 2 * bins_ * size_of<double>; }

 private:
  Index bins_;
  op::Ratio ratio_;
};

}  // namespace

template <>
StageType describe_stage<stage::Ratio>() {
  return {
      .name = "ratio",
      .summary = "Divides by the spectrum of a background, which passes the same earlier stages",
      .options = {interferograms_option<&stage::Ratio::background, &stage::Ratio::background_paths>(
                      "background", "the interferograms without the sample"),
                  {.name = "result",
                   .type = OptionType::choice,
                   .help = "the quotient, or minus its decimal logarithm",
                   .fallback = "absorbance",
                   .choices = {"absorbance", "transmittance"},
                   .field = field<&stage::Ratio::result>}},
      .follows = {"fft"},
      .needs = {"fft", "phase_correction"},
      .at_most_once = true,
      .make = make_stage<Ratio>};
}

}  // namespace centerburst
