#include "pipeline/instrument.hpp"

#include "core/error.hpp"

namespace centerburst {

namespace {

void refuse_keys_of_interferograms(const Config& config) {
  constexpr std::string_view problem =
      "is for interferograms, and with instrument.wavenumber the input holds spectra. Remove it.";
  for (const Options::Entry& entry : config.instrument.entries()) {
    const std::string_view key = entry.spec->name;
    // A resolved config spells out the defaults.
    const Index* number = std::get_if<Index>(&entry.value);
    const bool is_default =
        number != nullptr
            ? std::to_string(*number) == entry.spec->fallback
            : std::holds_alternative<std::monostate>(entry.value) && entry.source.empty();
    if (!is_default && key != "wavenumber" && key != "bad_pixels")
      config.instrument.reject(key, problem);
  }
  if (config.input.find<Index>("sweep_directions"))
    config.input.reject("sweep_directions", problem);
}

}  // namespace

bool holds_spectra(const Config& config) {
  return config.instrument.find_source("wavenumber") != nullptr;
}

double checked_opd_step(const Options& instrument, double step_cm) {
  if (step_cm > 1e-20 && step_cm < 1e20) return step_cm;
  instrument.reject(fmt::format(
      "gives an OPD step of {:g} cm, which float32 spectra cannot carry. Check the units.",
      step_cm));
}

std::optional<double> read_opd_step(const Config& config) {
  if (config.awaiting_file)
    config.input.reject(
        "processing",
        "is for files, and an array records nothing. Remove it, and list the stages.");
  const Options& instrument = config.instrument;
  if (holds_spectra(config)) {
    refuse_keys_of_interferograms(config);
    return 1;
  }
  const auto step = instrument.find<double>("opd_step_cm");
  const bool has_laser =
      instrument.find<double>("laser_wavenumber") || instrument.find<double>("sample_spacing");
  const bool has_positions = instrument.find_source("opd_positions") != nullptr;
  if (instrument.find_source("laser_signal") != nullptr) {
    if (has_positions)
      instrument.reject("has both opd_positions and laser_signal. Keep one of them.");
    if (instrument.find_source("scan") != nullptr)
      instrument.reject("laser_signal",
                        "is for a moving mirror, and a scan has none. Keep one of the two.");
    if (!has_laser)
      instrument.reject("laser_signal",
                        "needs laser_wavenumber and sample_spacing, and no opd_step_cm. Add them.");
  }
  if (has_positions) {
    if (step || has_laser)
      instrument.reject("has both opd_positions and an even step. Keep one of them.");
    if (instrument.get<Index>("folding_order") > 0)
      instrument.reject(
          "folding_order",
          "needs even steps: a folded band cannot be interpolated between opd_positions.");
    return std::nullopt;
  }
  if (!step && !has_laser) {
    // Lags count samples.
    if (find_stage(config.stages, "matched_filter") >= 0 &&
        find_stage(config.stages, "brightness_correction") < 0)
      return 1;
    instrument.reject(
        "does not give the OPD between two samples, and a guess would give a wrong "
        "wavenumber axis. Add opd_step_cm, or laser_wavenumber and sample_spacing.");
  }
  return checked_opd_step(instrument, step ? *step
                                           : instrument.get<double>("sample_spacing") /
                                                 (2 * instrument.get<double>("laser_wavenumber")));
}

bool aligns_with_views(const Config& config) {
  const Index calibration = find_stage(config.stages, "calibration");
  return calibration >= 0 &&
         config.stages[calibration].options.get<std::string>("align") == "auto" &&
         config.instrument.find_source("scan") == nullptr && !holds_spectra(config);
}

Saturation read_saturation(const Options& instrument) {
  const auto level = instrument.find<double>("saturation_level");
  return level ? Saturation{-*level, *level} : Saturation{};
}

Signal describe_samples(const Config& config, const Geometry& geometry, const ArrayInfo& input,
                        std::shared_ptr<const Paths> paths) {
  const SampleFormat format = input.format;
  const Options& instrument = config.instrument;
  const auto band_centre = instrument.find<double>("band_centre");
  Signal signal{
      .pixels = geometry.pixel_shape,
      .origin = input.origin.empty() ? Shape(geometry.pixel_shape.size(), 0) : input.origin,
      .sweep_axis = geometry.sweep_axis,
      .directions = geometry.directions,
      .follows_slips = aligns_with_views(config),
      .frame_axis = geometry.frame_axis,
      .length = geometry.samples,
      .is_complex = format.is_complex};
  if (format.is_complex && instrument.get<Index>("folding_order") > 0)
    instrument.reject("folding_order",
                      "is for real samples, and these are complex. Give band_centre instead.");
  if (!format.is_complex && band_centre)
    instrument.reject("band_centre",
                      "is for complex samples, and these are real. Give folding_order instead.");
  const auto step = read_opd_step(config);
  if (!step && band_centre.value_or(0) != 0)
    instrument.reject(
        "band_centre",
        "needs even steps: a folded band cannot be interpolated between opd_positions.");
  signal.opd_step_cm = paths ? paths->step_cm * (static_cast<double>(paths->samples - 1) /
                                                 static_cast<double>(geometry.samples - 1))
                             : step.value_or(0);
  signal.paths = std::move(paths);
  return signal;
}

}  // namespace centerburst
