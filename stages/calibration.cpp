// L = Re[(C - Cc) / (Ch - Cc)] (Bh - Bc) + Bc. Working on complex spectra removes the instrument's
// own emission even where its phase is not the scene's (Revercomb et al., Appl. Opt. 27, 3210).

#include <cmath>
#include <limits>

#include "stages/reference_pixel.hpp"
#include "stages/windows.hpp"

namespace centerburst {
namespace {

/// 2 h c^2 in W / (m^2 sr cm^-4), and h c / k in cm K.
constexpr double first_radiation_constant = 1.191042972397e-8;
constexpr double second_radiation_constant = 1.438776877504;

std::vector<double> wavenumbers_of(const Signal& signal) {
  std::vector<double> wavenumbers(signal.length);
  for (Index bin = 0; bin < signal.length; ++bin)
    wavenumbers[bin] = std::abs(signal.coordinate(bin));
  return wavenumbers;
}

op::ImaginaryRule imaginary_rule(const Signal& signal) {
  // Twice the resolution, since a window joins neighbouring bins.
  const Index half_width =
      std::min(signal.window_half_width.value_or(signal.bins->samples), signal.bins->samples / 2);
  return {
      static_cast<int>(ceil_div(signal.bins->transform_length, std::max<Index>(half_width, 1)))};
}

/// Without a phase correction, nothing else keeps the part measured on both sides from counting
/// twice.
class CalibrationRamp final : public PixelStage {
 public:
  CalibrationRamp(const Options& options, const Signal& signal)
      : samples_(signal.length), ramp_(read_ramp(options)) {}

  void apply(ReferencePixel& pixel) const override { apply_ramp(ramp_, pixel); }

  void lower(std::vector<Op>& ops) const override { ops.emplace_back(ramp_); }

  [[nodiscard]] Index reference_bytes() const override { return 3 * samples_ * size_of<double>; }

 private:
  Index samples_;
  op::Weigh ramp_;
};

class Calibration final : public PixelStage {
 public:
  Calibration(const Options& options, Signal& signal, StageContext& context)
      : hot_kelvin_(options.source("hot").get<double>("kelvin")),
        cold_kelvin_(options.source("cold").get<double>("kelvin")),
        as_temperature_(options.get<std::string>("result") == "brightness_temperature"),
        input_(signal),
        rule_(imaginary_rule(signal)) {
    const auto is_shared = [&](std::string_view key) {
      return options.source("hot").find<std::string>(key) ==
             options.source("cold").find<std::string>(key);
    };
    if (hot_kelvin_ == cold_kelvin_ || (is_shared("path") && is_shared("dataset")))
      options.reject(
          "needs two different views at two different temperatures. Check hot and cold.");
    hot_ = context.restored(options.source("hot"), Product::spectra);
    cold_ = context.restored(options.source("cold"), Product::spectra);
    context.reserve(4 * signal.length * size_of<double>);
    const std::vector<double> wavenumbers = wavenumbers_of(signal);
    radiances_.emplace(wavenumbers, hot_kelvin_, cold_kelvin_);
    if (as_temperature_) inversion_.emplace(wavenumbers);
    signal.is_complex = false;
    signal.is_density = !as_temperature_;
    signal.quantity = as_temperature_ ? "brightness temperature" : "radiance";
    signal.units = as_temperature_ ? "K" : "W/(m2 sr cm-1)";
  }

  void apply(ReferencePixel& pixel) const override {
    const Eigen::ArrayXcd cold = as_complex(pixel.table(cold_));
    const Eigen::ArrayXcd contrast = as_complex(pixel.table(hot_)) - cold;
    const Eigen::ArrayXd base = planck(cold_kelvin_);
    const Eigen::ArrayXd span = planck(hot_kelvin_) - base;
    const Eigen::ArrayXcd quotient =
        (as_complex(pixel.x) - cold) * contrast.conjugate() / contrast.abs2();
    const Eigen::ArrayXd radiance = quotient.real() * span + base;
    if (pixel.is_usable() && rule_.applies_to(static_cast<int>(span.size())))
      flag_unless_real(quotient, contrast, pixel);
    // A dead pixel would otherwise show the instrument's emission as if it were the scene's.
    pixel.x = (pixel.flags & flag::constant) != 0 ? Eigen::ArrayXd(0 * radiance) : radiance;
    pixel.void_overflow();
    // The second term covers float32 rounding of the result, whatever the size of the transform.
    pixel.sensitivity =
        pixel.sensitivity * span.abs() / contrast.abs() +
        std::sqrt(static_cast<double>(span.size())) *
            (0.1 * (radiance.abs() + base) + 1e7 * std::numeric_limits<float>::min());
    if (as_temperature_) invert_planck(pixel);
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::Calibrate{{hot_}, {cold_}, radiances_->span, radiances_->base, rule_});
    if (inversion_) ops.emplace_back(op::InvertPlanck{inversion_->numerator, inversion_->radiance});
  }

  [[nodiscard]] Index reference_bytes() const override {
    return 18 * input_.length * size_of<double>;
  }

 private:
  [[nodiscard]] Eigen::ArrayXd wavenumbers() const {
    return Eigen::ArrayXd::NullaryExpr(input_.length,
                                       [&](Index bin) { return std::abs(input_.coordinate(bin)); });
  }

  void flag_unless_real(const Eigen::ArrayXcd& quotient, const Eigen::ArrayXcd& contrast,
                        ReferencePixel& pixel) const {
    using Rule = op::ImaginaryRule;
    const auto is_known = quotient.real().isFinite() && quotient.imag().isFinite();
    const Eigen::ArrayXd weight =
        is_known.select(contrast.real().abs().max(contrast.imag().abs()), 0);
    const Eigen::ArrayXd real = is_known.select(quotient.real().abs() * weight, 0);
    const Eigen::ArrayXd imaginary = is_known.select(quotient.imag() * weight, 0);
    const auto bins = static_cast<int>(weight.size());
    const double rounding = 1e-5 * pixel.sensitivity.mean() * std::sqrt(bins) + 1e-37 * bins * bins;
    // All tests must hold, so the outcome is certain if they do with room, or one fails with room.
    bool holds = true;
    bool holds_with_room = true;
    bool may_hold = true;
    const auto require_above = [&](double value, double limit) {
      const double room = 1e-2 * limit + rounding;
      holds &= value > limit;
      holds_with_room &= value > limit + room;
      may_hold &= value >= limit - room;
    };
    const auto require_large = [&](const auto& some, double share) {
      require_above(imaginary(some).abs().sum(),
                    share * std::max(weight(some).sum(), real(some).sum()));
    };
    const Index count = bins - rule_.lag;
    require_large(Eigen::seq(0, bins - 1, Rule::probe_step(bins)), Rule::largest_share / 2);
    require_large(Eigen::seqN(0, count), Rule::largest_share);
    require_above(Rule::least_roughness * imaginary.head(count).abs().sum(),
                  (imaginary.head(count) - imaginary.tail(count)).abs().sum());
    if (pixel.context->decide(holds, may_hold && !holds_with_room)) pixel.flags |= flag::not_real;
  }

  /// B = c1 sigma^3 / (exp(c2 sigma / T) - 1)
  [[nodiscard]] Eigen::ArrayXd planck(double kelvin) const {
    const Eigen::ArrayXd sigma = wavenumbers();
    return (sigma > 0).select(first_radiation_constant * sigma.cube() /
                                  (second_radiation_constant * sigma / kelvin).expm1(),
                              0);
  }

  /// T = c2 sigma / ln(1 + c1 sigma^3 / L), for L above 0.
  void invert_planck(ReferencePixel& pixel) const {
    const Eigen::ArrayXd sigma = wavenumbers();
    const Eigen::ArrayXd radiance = pixel.x;
    const Eigen::ArrayXd quotient = first_radiation_constant * sigma.cube() / radiance;
    const Eigen::ArrayXd kelvin = second_radiation_constant * sigma / quotient.log1p();
    pixel.nan_distance = pixel.nan_distance.min(radiance.abs() / pixel.sensitivity);
    // dT/dL
    pixel.sensitivity *= kelvin / (quotient.log1p() * radiance) * quotient / (1 + quotient);
    pixel.x = (radiance > 0).select(kelvin, std::numeric_limits<double>::quiet_NaN());
    pixel.void_overflow();
  }

  double hot_kelvin_;
  double cold_kelvin_;
  bool as_temperature_;
  Signal input_;
  op::ImaginaryRule rule_;
  TableSlot hot_;
  TableSlot cold_;
  std::optional<op::Calibrate::Tables> radiances_;
  std::optional<op::InvertPlanck::Tables> inversion_;
};

}  // namespace

template <>
StageType describe_stage<stage::Calibration>() {
  using Blackbody = stage::Calibration::Blackbody;
  const auto view = [](std::string_view name, std::string_view help, TypedField typed) {
    OptionSpec option = source_option(name, help, typed,
                                      {{.name = "kelvin",
                                        .type = OptionType::positive_real,
                                        .help = "the blackbody's temperature",
                                        .field = field<&Blackbody::kelvin>}});
    option.members.front().field = field<&Blackbody::view>;
    return option;
  };
  return {
      .name = "calibration",
      .summary =
          "Gives radiance or brightness temperature from the views of two blackbodies, which pass "
          "the same earlier stages",
      .options = {view("hot", "the hot blackbody's interferograms, with its temperature as kelvin",
                       field<&stage::Calibration::hot>),
                  view("cold", "the same for the cold one", field<&stage::Calibration::cold>),
                  {.name = "result",
                   .type = OptionType::choice,
                   .help = "in W/(m2 sr cm-1), or in K",
                   .fallback = "radiance",
                   .choices = {"radiance", "brightness_temperature"},
                   .field = field<&stage::Calibration::result>},
                  ramp_option(field<&stage::Calibration::ramp>)},
      .follows = {"fft"},
      .needs = {"fft"},
      .replaces = {"phase_correction", "ratio"},
      .at_most_once = true,
      .make = make_stage<Calibration>,
      .make_before_fft = make_stage<CalibrationRamp>};
}

}  // namespace centerburst
