// What OPUS does to an interferogram. The files name the window, the phase method, the two
// resolutions and the zero fill. All other rules were fitted to spectra that OPUS computed.

#include "datasets/formats/opus_processing.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/limits.hpp"

namespace centerburst::formats::opus {
namespace {

constexpr double edge_taper = 1.0 / 64;

Processing::Choice translate(const std::string& code,
                             const std::map<std::string, std::string>& names) {
  const auto found = names.find(code);
  return {code, found != names.end() ? found->second : ""};
}

std::optional<Index> half_width_for(std::optional<double> resolution, double step) {
  const double half_width = std::floor(0.9 / (resolution.value_or(0) * step)) - 1;
  if (!(half_width >= 1 && half_width <= limits::samples)) return std::nullopt;
  return static_cast<Index>(half_width);
}

Index power_of_two_from(Index least) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

Processing::Phase describe_phase(const Parameters& parameters, double step) {
  Processing::Phase phase;
  phase.method = translate(parameters.text("PHZ"),
                           {{"ML", "mertz"}, {"SM", "mertz_signed"}, {"PW", "magnitude"}});
  phase.window = {.ours = "blackman_harris_3"};
  phase.half_width = half_width_for(parameters.number("PHR"), step);
  phase.edge_taper = edge_taper;
  if (phase.half_width) phase.length = 2 * power_of_two_from(*phase.half_width);
  // The mode's first letter is S for a single-sided scan, and D for a double-sided one.
  const std::string mode = parameters.text("AQM");
  phase.ramp = mode.starts_with('D') ? "none" : "smooth";
  if (mode.starts_with('S')) phase.ramp_half_width = phase.half_width;
  return phase;
}

Processing describe_processing(const Parameters& parameters, double step, Index sweeps) {
  Processing processing;
  processing.window = translate(parameters.text("APF"), {{"BX", "boxcar"},
                                                         {"TR", "triangle"},
                                                         {"HG", "happ_genzel"},
                                                         {"B3", "blackman_harris_3"},
                                                         {"B4", "blackman_harris_4"},
                                                         {"NBW", "norton_beer_weak"},
                                                         {"NBM", "norton_beer_medium"},
                                                         {"NBS", "norton_beer_strong"}});
  processing.half_width = half_width_for(parameters.number("RES"), step);
  processing.edge_taper = processing.window.ours == "boxcar" ? 0 : edge_taper;
  processing.phase = describe_phase(parameters, step);
  // mertz_signed takes its sign from the sample at the ZPD, which must then be the peak.
  if (sweeps == 2 && processing.phase.method.ours != "mertz_signed")
    processing.backward_offset = -1;

  const double zero_fill = parameters.number("ZFF").value_or(0);
  if (processing.half_width && zero_fill >= 1 && zero_fill <= limits::transform_length) {
    processing.transform_length = std::max<Index>(static_cast<Index>(zero_fill), 2) *
                                  power_of_two_from(*processing.half_width);
  }
  const auto first = parameters.number("HFQ");
  const auto last = parameters.number("LFQ");
  if (first && last) processing.kept_band = {std::min(*first, *last), std::max(*first, *last)};
  return processing;
}

}  // namespace

Measurement describe_measurement(const Parameters& parameters, Index sweeps) {
  Measurement measurement;
  measurement.format = "Bruker OPUS";
  measurement.sweeps_alternate = sweeps == 2;
  // The folding limits enclose the band that the sampling leaves unambiguous.
  const double low = parameters.number("LFL").value_or(0);
  const double width = parameters.number("HFL").value_or(0) - low;
  const double order = low / width;
  if (width > 1e-6 && order >= 0 && order < 1e6 && std::abs(order - std::round(order)) < 1e-6) {
    measurement.opd_step_cm = 1 / (2 * width);
    measurement.folding_order = std::lround(order);
  }
  measurement.processing =
      describe_processing(parameters, measurement.opd_step_cm.value_or(0), sweeps);
  return measurement;
}

}  // namespace centerburst::formats::opus
