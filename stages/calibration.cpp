// L = Re[(C - Cc) / (Ch - Cc)] (Bh - Bc) + Bc. Working on complex spectra removes the instrument's
// own emission even where its phase is not the scene's (Revercomb et al., Appl. Opt. 27, 3210).

#include "stages/calibration.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "stages/blackbody.hpp"
#include "stages/kept_band.hpp"
#include "stages/temperature.hpp"
#include "stages/warnings.hpp"
#include "stages/windows.hpp"

namespace centerburst {
namespace {

op::Calibrate::Alignment alignment_for(const Signal& signal) {
  const double step = 1 / static_cast<double>(signal.bins->transform_length);
  const auto& origins = signal.bins->origins;
  const Index first = origins ? origins->first : signal.bins->first;
  return {{signal.follows_slips},
          static_cast<double>(first) * step,
          step,
          {signal.bins->scale_table.value_or(no_table)},
          origins ? ConstantView(*origins->places).part(signal.bins->first - first, signal.length)
                  : ConstantView<float>()};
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
      : input_(signal), ramp_(read_ramp(options)) {
    if (ramp_) ramp_->slips.is_used = signal.follows_slips;
  }

  void apply(ReferencePixel& pixel) const override {
    if (ramp_) apply_ramp(*ramp_, pixel);
  }

  void lower(std::vector<Op>& ops) const override {
    if (ramp_) ops.emplace_back(*ramp_);
  }

  [[nodiscard]] Index reference_bytes() const override {
    return 3 * input_.length * size_of<double>;
  }

  [[nodiscard]] std::optional<std::string> warning(Index zpd) const override {
    return ramp_ ? std::nullopt : missing_ramp_warning(input_, zpd);
  }

 private:
  Signal input_;
  std::optional<op::Weigh> ramp_;
};

class Calibration final : public PixelStage {
 public:
  Calibration(const Options& options, Signal& signal, StageContext& context)
      : hot_(options, "hot", context),
        cold_(options, "cold", context),
        input_(signal),
        tables_(hot_, cold_, signal) {
    const auto is_shared = [&](std::string_view key) {
      return hot_.views().front().source->find<std::string>(key) ==
             cold_.views().front().source->find<std::string>(key);
    };
    if (mean_kelvin(hot_.views()) == mean_kelvin(cold_.views()) ||
        (is_shared("path") && is_shared("dataset")))
      options.reject(
          "needs two different views at two different temperatures. Check hot and cold.");
    if (std::ranges::count(tables_.span, 0.0F) == signal.length &&
        std::ranges::max(tables_.base) > 0)
      options.reject("has two views of the same radiance. Check their emissivities.");
    calibrate_ = {{context.restored_view(hot_.views(), ViewRole::hot)},
                  {context.restored_view(cold_.views(), ViewRole::cold)},
                  tables_.span,
                  tables_.base,
                  imaginary_rule(signal),
                  alignment_for(signal)};
    context.survey_tasks().finds_slips = signal.follows_slips;
    context.reserve(5 * signal.length * size_of<double>);
    note_warnings(context);
    const bool as_temperature = Temperature::is_wanted(context);
    if (as_temperature && context.find_stage("average_sweeps") == nullptr)
      temperature_.emplace(signal);
    signal.is_complex = false;
    signal.is_density = !as_temperature;
    signal.quantity = as_temperature ? "brightness temperature" : "radiance";
    signal.units = as_temperature ? "K" : "W/(m2 sr cm-1)";
  }

  void apply(ReferencePixel& pixel) const override {
    const auto [signal, contrast] = ViewDifferences(calibrate_, pixel);
    const Eigen::ArrayXd base = reference_on_axis(cold_, input_);
    const Eigen::ArrayXd span = reference_on_axis(hot_, input_) - base;
    const Eigen::ArrayXcd quotient = signal * contrast.conjugate() / contrast.abs2();
    const Eigen::ArrayXd radiance = quotient.real() * span + base;
    if (pixel.is_usable() && pixel.context->verdict_at(pixel.position).is_out_of_reach) {
      pixel.flags |= flag::not_real;
    } else if (pixel.is_usable() && calibrate_.rule.applies_to(static_cast<int>(span.size()))) {
      flag_unless_real(quotient, contrast, pixel);
    }
    // A dead pixel would otherwise show the instrument's emission as if it were the scene's.
    pixel.x = (pixel.flags & flag::constant) != 0 ? Eigen::ArrayXd(0 * radiance) : radiance;
    pixel.void_overflow();
    // The second term covers float32 rounding of the result, whatever the size of the transform.
    pixel.sensitivity =
        pixel.sensitivity * span.abs() / contrast.abs() +
        std::sqrt(static_cast<double>(span.size())) *
            (0.1 * (radiance.abs() + base) + 1e7 * std::numeric_limits<float>::min());
    if (temperature_) temperature_->apply(pixel);
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(calibrate_);
    if (temperature_) ops.emplace_back(temperature_->op());
  }

  [[nodiscard]] Index reference_bytes() const override {
    return 20 * input_.length * size_of<double>;
  }

  [[nodiscard]] std::optional<std::string> warning(Index /*zpd*/) const override {
    return as_one_warning(warnings_);
  }

 private:
  void note_warnings(const StageContext& context) {
    const auto [lowest, highest] = std::ranges::minmax(wavenumbers_of(input_));
    KeptBand band{lowest, highest};
    band.narrow(context.find_stage("crop"));
    band.narrow(context.find_stage("resample"));
    for (const Blackbody* blackbody : {&hot_, &cold_})
      std::ranges::copy(blackbody->warnings(band.lowest, band.highest),
                        std::back_inserter(warnings_));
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
    const Index count = bins - calibrate_.rule.lag;
    require_large(Eigen::seq(0, bins - 1, Rule::probe_step(bins)), Rule::largest_share / 2);
    require_large(Eigen::seqN(0, count), Rule::largest_share);
    require_above(Rule::least_roughness * imaginary.head(count).abs().sum(),
                  (imaginary.head(count) - imaginary.tail(count)).abs().sum());
    if (pixel.context->decide(holds, may_hold && !holds_with_room)) pixel.flags |= flag::not_real;
  }

  Blackbody hot_;
  Blackbody cold_;
  Signal input_;
  BlackbodyTables tables_;
  op::Calibrate calibrate_;
  std::optional<Temperature> temperature_;
  std::vector<std::string> warnings_;
};

/// The first view, and any more.
template <auto First, auto More>
Json write_views(const void* typed, const OptionSpec& option, Recipe& recipe) {
  std::vector<Json> views{write_typed(&member_of(typed, First), option.members, recipe)};
  for (const auto& view : member_of(typed, More))
    views.push_back(write_typed(&view, option.members, recipe));
  return views.size() == 1 ? views.front() : Json::array(views);
}

}  // namespace

ViewDifferences::ViewDifferences(const op::Calibrate& calibrate, const ReferencePixel& pixel) {
  const op::Calibrate::Alignment& alignment = calibrate.alignment;
  const auto undone = [&](Eigen::ArrayXcd spectrum, double slip) {
    if (slip == 0) return spectrum;
    if (alignment.scale.exists()) slip *= pixel.table(alignment.scale.slot)(0, 0);
    for (Index bin = 0; bin < spectrum.size(); ++bin) {
      const double place =
          alignment.places.size > 0 ? alignment.places[bin] : static_cast<double>(bin);
      const double frequency = alignment.first_frequency + place * alignment.frequency_step;
      spectrum[bin] *= std::exp(std::complex(0.0, 2 * std::numbers::pi * frequency * slip));
    }
    return spectrum;
  };
  const SweepVerdict& verdict = pixel.context->verdict_at(pixel.position);
  const Eigen::ArrayXcd cold =
      undone(as_complex(pixel.table(calibrate.cold.slot)), verdict.cold_slip);
  signal = undone(as_complex(pixel.x), verdict.slip) - cold;
  contrast = as_complex(pixel.table(calibrate.hot.slot)) - cold;
}

template <>
StageType describe_stage<stage::Calibration>() {
  using Typed = stage::Calibration;
  return {
      .name = "calibration",
      .summary =
          "Gives radiance or brightness temperature from the views of two blackbodies, which pass "
          "the same earlier stages",
      .options = {blackbody_option("hot",
                                   "the hot blackbody's interferograms. Of several, the two around "
                                   "input.time are mixed",
                                   write_views<&Typed::hot, &Typed::more_hot>),
                  blackbody_option("cold", "the same for the cold one",
                                   write_views<&Typed::cold, &Typed::more_cold>),
                  {.name = "result",
                   .type = OptionType::choice,
                   .help = "in W/(m2 sr cm-1), or in K",
                   .fallback = "radiance",
                   .choices = {"radiance", "brightness_temperature"},
                   .field = field<&stage::Calibration::result>},
                  ramp_option(field<&stage::Calibration::ramp>),
                  {.name = "align",
                   .type = OptionType::choice,
                   .help = "auto finds and undoes the slip of each sweep of the scene and the "
                           "views, up to 64 samples",
                   .fallback = "auto",
                   .choices = {"auto", "none"},
                   .field = field<&Typed::align>,
                   .is_new = true}},
      .follows = {"fft"},
      .needs = {"fft"},
      .replaces = {"phase_correction", "ratio"},
      .at_most_once = true,
      .make = make_stage<Calibration>,
      .make_before_fft = make_stage<CalibrationRamp>};
}

}  // namespace centerburst
