#include "tools/characterize/characterize.hpp"

#include "core/error.hpp"
#include "pipeline/instrument.hpp"

namespace centerburst::characterize {
namespace {

Characterization from_interferograms(const Config& config, const OpenedFiles& files,
                                     const Request& request, const Monitor& monitor) {
  constexpr Index least_samples = 64;
  const std::shared_ptr<const engine::Plan> plan = plan_files(config, files);
  if (const Index samples = plan->geometry().samples; samples < least_samples) {
    fail(ErrorKind::input,
         "{} has {} samples in an interferogram, and it takes {} to tell fringes from noise. Check "
         "input.opd_axis.",
         plan->input().title, samples, least_samples);
  }
  const Readings readings(*plan, files, std::filesystem::absolute(request.output).parent_path(),
                          monitor);
  if (request.line) check_line(readings, *request.line);

  // The mask comes first, so that the other estimates can leave its pixels out.
  Characterization result{{}, find_bad_pixels(readings), {}, {}};
  result.nonlinearity = estimate_nonlinearity(readings, result.bad_pixels.value);
  result.scale = estimate_scale(readings, request.line, result.bad_pixels.value);
  for (const char* stage : {"dark", "flat_field"}) {
    if (readings.has_stage(stage)) result.stage_before_nonlinearity = stage;
  }
  result.general_warnings = readings.warnings();
  return result;
}

/// The frames may show a laser, or else a scene whose lines can be assembled.
Characterization from_scan(const Config& config, const OpenedFiles& files, const Request& request,
                           const Monitor& monitor) {
  Result<OpdMap> opd = estimate_opd_map(config, files, *request.line, monitor);
  const Finding skipped{Status::skipped, "the frames show a laser."};
  Characterization result{{}, {skipped}, {skipped}, {{skipped}, {skipped}}};
  try {
    if (!opd.value) result = from_interferograms(config, files, request, monitor);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::input && error.kind() != ErrorKind::config) throw;
    fail(error.kind(),
         "there is no map of the OPD, because {}\nNor can the frames be used as a scene: {}",
         opd.finding.text, error.what());
  }
  result.opd = std::move(opd);
  return result;
}

}  // namespace

Characterization characterize_instrument(const Config& config, const OpenedFiles& files,
                                         const Request& request, const Monitor& monitor) {
  if (holds_spectra(config))
    config.instrument.reject(
        "wavenumber",
        "marks the input as spectra, and it takes interferograms to characterize an instrument.");
  Characterization result = request.line && config.instrument.find_source("scan") != nullptr
                                ? from_scan(config, files, request, monitor)
                                : from_interferograms(config, files, request, monitor);
  result.maps = std::filesystem::absolute(request.output);
  files.require_unchanged();
  return result;
}

}  // namespace centerburst::characterize
