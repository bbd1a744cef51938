// Typed options become config text, so that one parser checks both.

#include <fmt/format.h>

#include <cmath>

#include "centerburst/stages.hpp"
#include "core/flag_names.hpp"
#include "core/json.hpp"

namespace centerburst {
namespace {

/// Writes JSON, which is YAML too, and enters arrays and functions into the recipe.
class ConfigWriter {
 public:
  explicit ConfigWriter(Recipe& recipe) : recipe_(recipe) {}

  Json write(const Instrument& given) {
    const auto& positions = given.opd_positions_cm;
    return Json::object(
        {{"opd_step_cm", value(given.opd_step_cm)},
         {"laser_wavenumber", value(given.laser_wavenumber)},
         {"sample_spacing", value(given.sample_spacing)},
         {"opd_positions",
          positions ? Json::object({{"path", value(*positions)}, {"unit", "cm"}}) : Json()},
         {"folding_order", value(given.folding_order)},
         {"band_centre", value(given.band_centre)},
         {"saturation_level", value(given.saturation_level)},
         {"scan", value(given.scan)}});
  }

  Json write(const Axes& given) {
    return Json::object({{"opd_axis", given.opd_axis}, {"sweep_axis", value(given.sweep_axis)}});
  }

  Json write(const stage::Dark& given) { return entry("dark", {{"frame", value(given.frame)}}); }
  Json write(const stage::FlatField& given) {
    return entry("flat_field", {{"gain", value(given.gain)}, {"frame", value(given.frame)}});
  }
  Json write(const stage::Nonlinearity& given) {
    return entry("nonlinearity", {{"coefficients", list(given.coefficients)}});
  }
  static Json write(const stage::Assemble& given) {
    return entry("assemble", {{"follow_swath", given.follow_swath}});
  }
  Json write(const stage::Steady& given) {
    return entry("steady", {{"offsets", value(given.offsets)}});
  }
  Json write(const stage::Despike& given) {
    return entry("despike", {{"threshold", value(given.threshold)}, {"guard", value(given.guard)}});
  }
  Json write(const stage::BrightnessCorrection& given) {
    return entry("brightness_correction", {{"cutoff", value(given.cutoff)}});
  }
  Json write(const stage::Binning& given) { return entry("binning", {{"size", list(given.size)}}); }
  Json write(const stage::DcRemoval& given) {
    return entry("dc_removal", {{"method", choice(given.method, {"mean", "linear", "polynomial"})},
                                {"order", value(given.order)}});
  }
  Json write(const stage::ResampleOpd& given) {
    return entry("resample_opd", {{"method", choice(given.method, {"spline", "least_squares"})},
                                  {"damping", value(given.damping)}});
  }
  Json write(const stage::Zpd& given) {
    return entry("zpd", {{"index", value(given.index)},
                         {"search", given.search ? list(*given.search) : Json()},
                         {"from", value(given.from)}});
  }
  Json write(const stage::Apodization& given) {
    return entry("apodization", {{"window", window(given.window)},
                                 {"half_width", value(given.half_width)},
                                 {"edge_taper", value(given.edge_taper)}});
  }
  Json write(const stage::PhaseCorrection& given) {
    return entry(
        "phase_correction",
        {{"method", choice(given.method, {"mertz", "mertz_signed", "stored", "magnitude"})},
         {"reference", value(given.reference)},
         {"window", window(given.window)},
         {"half_width", value(given.half_width)},
         {"edge_taper", value(given.edge_taper)},
         {"ramp", ramp(given.ramp)},
         {"write_phase", given.write_phase}});
  }
  Json write(const stage::Fft& given) {
    return entry("fft", {{"zero_fill", value(given.zero_fill)}, {"length", value(given.length)}});
  }
  static Json write(const stage::AverageSweeps& given) {
    return entry("average_sweeps", {{"write_noise", given.write_noise}});
  }
  Json write(const stage::OffAxis& given) {
    return entry("off_axis", {{"scale", value(given.scale)},
                              {"optical_axis", list(given.optical_axis)},
                              {"focal_length", value(given.focal_length)}});
  }
  Json write(const stage::Crop& given) {
    return entry("crop", {{"min", value(given.min)}, {"max", value(given.max)}});
  }
  Json write(const stage::Ratio& given) {
    return entry("ratio", {{"background", value(given.background)},
                           {"result", choice(given.result, {"absorbance", "transmittance"})}});
  }
  Json write(const stage::Calibration& given) {
    return entry("calibration",
                 {{"hot", value(given.hot)},
                  {"cold", value(given.cold)},
                  {"result", choice(given.result, {"radiance", "brightness_temperature"})},
                  {"ramp", ramp(given.ramp)}});
  }
  static Json write(const stage::Resample& given) {
    return entry("resample", {{"min", value(given.min)},
                              {"max", value(given.max)},
                              {"step", value(given.step)},
                              {"unit", choice(given.unit, {"cm-1", "um", "nm"})},
                              {"method", choice(given.method, {"sinc", "linear"})},
                              {"per_wavelength", given.per_wavelength}});
  }
  static Json write(const stage::ReplaceFlagged& given) {
    std::vector<Json> names;
    for (const auto& [bit, name] : flag_names) {
      if ((given.flags.value_or(0) & bit) != 0) names.emplace_back(name);
    }
    return entry("replace_flagged", {{"flags", given.flags ? Json::array(names) : Json()}});
  }
  Json write(const stage::MatchedFilter& given) {
    return entry("matched_filter", {{"reference", value(given.reference)},
                                    {"mode", choice(given.mode, {"linear", "circular"})},
                                    {"window", window(given.window)}});
  }
  Json write(const Callback& given) {
    const std::string name = fmt::format("callback {}", recipe_.callbacks.size() + 1);
    recipe_.callbacks.emplace(name, given);
    return entry("callback", {{"name", name}});
  }

 private:
  static Json entry(std::string_view name, const std::vector<Json::Member>& options) {
    return Json::object({{name, Json::object(options)}});
  }

  template <class Enum>
  static Json choice(std::optional<Enum> given, const std::vector<const char*>& names) {
    if (!given) return {};
    const auto number = static_cast<std::size_t>(*given);
    return number < names.size() ? Json(names[number]) : Json(number);
  }
  static Json window(std::optional<WindowKind> given) {
    return choice(given, {"boxcar", "triangle", "hann", "happ_genzel", "blackman_harris_3",
                          "blackman_harris_4", "blackman_nuttall", "norton_beer_weak",
                          "norton_beer_medium", "norton_beer_strong"});
  }
  static Json ramp(std::optional<RampKind> given) { return choice(given, {"smooth", "linear"}); }

  static Json value(int number) { return number; }
  /// As JSON, a NaN would be null, and pass for the default.
  static Json value(double number) {
    return std::isfinite(number) ? Json(number) : Json(fmt::to_string(number));
  }
  Json value(const ConstArray& array) {
    const std::string name = fmt::format("array {}", recipe_.sources.size() + 1);
    recipe_.sources.emplace(name, array);
    return name;
  }
  Json value(const stage::Calibration::Blackbody& given) {
    return Json::object({{"path", value(given.view)}, {"kelvin", value(given.kelvin)}});
  }
  Json value(const Instrument::Scan& given) {
    return Json::object({{"frame_axis", given.frame_axis},
                         {"columns_per_frame", value(given.columns_per_frame)},
                         {"offsets", value(given.offsets)}});
  }
  template <class T>
  Json value(const std::optional<T>& given) {
    return given ? value(*given) : Json();
  }
  template <class Numbers>
  Json list(const Numbers& numbers) {
    std::vector<Json> items;
    items.reserve(numbers.size());
    for (const auto number : numbers) items.push_back(value(number));
    return items.empty() ? Json() : Json::array(items);
  }

  Recipe& recipe_;
};

}  // namespace

Recipe make_recipe(const Instrument& instrument, const std::vector<stage::Any>& stages,
                   const Axes& axes) {
  Recipe recipe;
  ConfigWriter writer(recipe);
  recipe.config = fmt::format("input: {}\ninstrument: {}\nstages:\n", writer.write(axes).text(),
                              writer.write(instrument).text());
  for (const stage::Any& stage : stages)
    recipe.config +=
        "- " + std::visit([&](const auto& given) { return writer.write(given); }, stage).text() +
        "\n";
  return recipe;
}

}  // namespace centerburst
