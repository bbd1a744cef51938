#include "tools/characterize/characterize.hpp"

#include "core/error.hpp"

namespace centerburst::characterize {

Characterization characterize_instrument(const OpenedInput& input, const Request& request,
                                         const Monitor& monitor) {
  constexpr Index least_samples = 64;
  if (const Index samples = input.plan->geometry().samples; samples < least_samples) {
    fail(ErrorKind::input,
         "{} has {} samples in an interferogram, and it takes {} to tell fringes from noise. Check "
         "input.opd_axis.",
         input.plan->input().title, samples, least_samples);
  }
  const std::filesystem::path maps = std::filesystem::absolute(request.output);
  const Readings readings(input, maps.parent_path(), monitor);
  if (request.line) check_line(readings, *request.line);

  // The mask comes first, so that the other estimates can leave its pixels out.
  Characterization result{maps, find_bad_pixels(readings), {}, {}};
  result.nonlinearity = estimate_nonlinearity(readings, result.bad_pixels.value);
  result.scale = estimate_scale(readings, request.line, result.bad_pixels.value);
  for (const char* stage : {"dark", "flat_field"}) {
    if (readings.has_stage(stage)) result.stage_before_nonlinearity = stage;
  }
  result.general_warnings = readings.warnings();
  input.files.require_unchanged();
  return result;
}

}  // namespace centerburst::characterize
