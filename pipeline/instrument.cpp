#include "pipeline/instrument.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/units.hpp"

namespace centerburst {
namespace {

double checked_step(const Options& instrument, double step) {
  if (step > 1e-20 && step < 1e20) return step;
  instrument.reject(fmt::format(
      "gives an OPD step of {:g} cm, which float32 spectra cannot carry. Check the units.", step));
}

double unit_in_cm(const Options& positions) {
  const auto unit = positions.get<std::string>("unit");
  return centimetres_in(unit).value();
}

void read_positions(const Options& instrument, const SourceCatalog& sources, Signal& signal) {
  const Options& source = instrument.source("opd_positions");
  const ArrayInfo array = sources.describe(source);
  const auto refuse = [&](std::string_view problem) {
    fail(ErrorKind::input, "{}: {}, {} ({}), {}", source.place(), source.name(), array.title,
         to_string(array.shape), problem);
  };
  if (array.format.is_complex || volume(array.shape) != signal.length ||
      std::ranges::max(array.shape) != signal.length)
    refuse(fmt::format(
        "must be a list of {} real numbers, one for each sample. Check it and input.opd_axis.",
        signal.length));
  std::vector<double> positions = sources.read_values(source);
  const auto [lowest, highest] = std::ranges::minmax(positions);
  if (!std::ranges::all_of(positions, [](double position) { return std::isfinite(position); }) ||
      lowest == highest)
    refuse("must be finite, and not all the same.");
  const double step = (highest - lowest) / static_cast<double>(signal.length - 1);
  for (double& position : positions) position = (position - lowest) / step;
  signal.opd_step_cm = checked_step(instrument, step * unit_in_cm(source));
  signal.positions = share(std::move(positions));
}

}  // namespace

std::optional<double> read_opd_step(const Config& config) {
  const Options& instrument = config.instrument;
  const auto step = instrument.find<double>("opd_step_cm");
  const bool has_laser =
      instrument.find<double>("laser_wavenumber") || instrument.find<double>("sample_spacing");
  if (const Options* positions = instrument.find_source("opd_positions")) {
    if (step || has_laser)
      instrument.reject("has both opd_positions and an even step. Keep one of them.");
    if (instrument.get<Index>("folding_order") > 0)
      instrument.reject(
          "folding_order",
          "needs even steps: a folded band cannot be interpolated between opd_positions.");
    unit_in_cm(*positions);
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
  return checked_step(instrument, step ? *step
                                       : instrument.get<double>("sample_spacing") /
                                             (2 * instrument.get<double>("laser_wavenumber")));
}

bool aligns_with_views(const Config& config) {
  const Index calibration = find_stage(config.stages, "calibration");
  return calibration >= 0 &&
         config.stages[calibration].options.get<std::string>("align") == "auto" &&
         config.instrument.find_source("scan") == nullptr;
}

Saturation read_saturation(const Options& instrument) {
  const auto level = instrument.find<double>("saturation_level");
  return level ? Saturation{-*level, *level} : Saturation{};
}

Signal describe_samples(const Config& config, const Geometry& geometry, SampleFormat format,
                        const SourceCatalog& sources) {
  const Options& instrument = config.instrument;
  const auto band_centre = instrument.find<double>("band_centre");
  Signal signal{.pixels = geometry.pixel_shape,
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
  if (const auto step = read_opd_step(config)) {
    signal.opd_step_cm = *step;
  } else {
    read_positions(instrument, sources, signal);
    if (band_centre.value_or(0) != 0)
      instrument.reject(
          "band_centre",
          "needs even steps: a folded band cannot be interpolated between opd_positions.");
  }
  return signal;
}

}  // namespace centerburst
