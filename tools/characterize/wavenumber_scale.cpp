#include "tools/characterize/wavenumber_scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "pipeline/checks/median.hpp"

namespace centerburst::characterize {
namespace {

std::string in_ppm(double share) {
  const double ppm = 1e6 * share;
  return std::abs(ppm) < 10 ? fmt::format("{:.2f}", ppm) : fmt::format("{:.0f}", ppm);
}

double typical_slope_correction(const LineMap& measured) {
  return median_of(numbers_in(measured.slope_corrections));
}

WavenumberScale without_scale(Status status, const std::string& cause) {
  return {{{status, cause}}, {{status, "they come from the wavenumber scale."}}};
}

/// How far the scales lie from the fit, beyond their noise.
double misfit_of(const OpticsFit& fit, const LineMap& measured) {
  return std::sqrt(std::max(fit.chi_square() - 1, 0.0)) *
         median_of(numbers_in(measured.uncertainties));
}

/// A misfit that noise hides counts in the uncertainty.
void fill_from_fit(const OpticsFit& fit, const LineMap& measured, ScaleMap& map) {
  const auto found = static_cast<double>(numbers_in(measured.scales).size());
  const bool misfit_shows = fit.chi_square() > 1 + 3 * std::sqrt(2 / found);
  const double misfit = misfit_shows ? misfit_of(fit, measured) : 0;
  for (Index pixel = 0; pixel < std::ssize(map.scales); ++pixel) {
    const Estimate fitted = fit.scale_at(pixel);
    map.scales[pixel] = fitted.value;
    map.uncertainties[pixel] = std::hypot(fitted.uncertainty, misfit);
  }
}

/// Pixels without the line follow their neighbours, along the fit's slope if there is one. Returns
/// how many have no such neighbour.
Index fill_from_neighbours(const std::optional<OpticsFit>& fit, ScaleMap& map) {
  const auto trend = [&](Index pixel) { return fit ? fit->scale_at(pixel).value : 0; };
  const Neighbourhood around(map.image);
  const PixelMap noise = map.uncertainties;
  PixelMap residuals = map.measured;
  for (Index pixel = 0; pixel < std::ssize(residuals); ++pixel) residuals[pixel] -= trend(pixel);
  Index unfilled = 0;
  for (Index pixel = 0; pixel < std::ssize(residuals); ++pixel) {
    if (!std::isnan(residuals[pixel])) continue;
    const std::vector<double> near = around.values(residuals, pixel, 2);
    if (near.empty()) {
      ++unfilled;
      continue;
    }
    map.scales[pixel] = trend(pixel) + median_of(near);
    map.uncertainties[pixel] =
        std::max(robust_deviation(near), median_of(around.values(noise, pixel, 2)));
  }
  return unfilled;
}

/// The pixels that differ from their neighbours as if they had found another line.
Index count_strays(const LineMap& measured, const std::optional<OpticsFit>& fit,
                   const Shape& image) {
  PixelMap residuals = measured.scales;
  for (Index pixel = 0; fit && pixel < std::ssize(residuals); ++pixel)
    residuals[pixel] -= fit->scale_at(pixel).value;
  const Neighbourhood around(image);
  Index strays = 0;
  for (Index pixel = 0; pixel < std::ssize(residuals); ++pixel) {
    const auto is_apart = [&](double other) {
      return std::abs(other - residuals[pixel]) > measured.resolution;
    };
    strays += std::ranges::any_of(around.values(residuals, pixel, 1), is_apart) ? 1 : 0;
  }
  return strays;
}

/// Adds to the uncertainties how far the slope corrections have moved the optics. False if the
/// optics rest on those alone.
bool count_slope_corrections(LineMap measured, const Signal& signal, Optics& optics) {
  for (Index pixel = 0; pixel < std::ssize(measured.scales); ++pixel)
    measured.scales[pixel] -= measured.slope_corrections[pixel];
  const std::optional<OpticsFit> fit = OpticsFit::of(measured, signal);
  const std::optional<Optics> plain = fit ? fit->optics() : std::nullopt;
  if (!plain) return false;
  const auto widen = [](Estimate& estimate, const Estimate& other) {
    estimate.uncertainty = std::hypot(estimate.uncertainty, estimate.value - other.value);
  };
  for (std::size_t axis = 0; axis < optics.optical_axis.size(); ++axis)
    widen(optics.optical_axis[axis], plain->optical_axis[axis]);
  widen(optics.focal_length, plain->focal_length);
  widen(optics.axial_scale, plain->axial_scale);
  return true;
}

Result<Optics> judge_optics(const std::optional<OpticsFit>& fit, const LineMap& measured,
                            const Signal& signal) {
  if (!fit) return {{Status::refused, "too few pixels show the line."}};
  const std::vector<double> scales = numbers_in(measured.scales);
  const double span = quantile_of(scales, 0.98) - quantile_of(scales, 0.02);
  const double misfit = misfit_of(*fit, measured);
  const bool is_poor =
      (fit->chi_square() > 2 && misfit > 0.03 * span) || 10 * fit->outliers() > std::ssize(scales);
  if (is_poor) {
    return {{Status::refused, "the scales do not follow a lens, as in a mosaic. Use the map."}};
  }
  std::optional<Optics> optics = fit->optics();
  if (!optics || !count_slope_corrections(measured, signal, *optics)) {
    return {{Status::refused,
             "the scale does not clearly fall away from any point: the image is too small or too "
             "flat for its noise."}};
  }
  Estimate& axial = optics->axial_scale;
  axial.uncertainty = std::hypot(axial.uncertainty, measured.shape_uncertainty);
  std::vector<std::string> coordinates;
  for (const Estimate& along : optics->optical_axis)
    coordinates.push_back(fmt::format("{:.3f} +- {:.2g}", along.value, along.uncertainty));
  return {{Status::estimated,
           fmt::format("the axis lies at ({}), and the focal length is {:.6g} +- {:.2g} pixels. On "
                       "the axis the scale is off 1 by {} +- {} ppm.",
                       fmt::join(coordinates, ", "), optics->focal_length.value,
                       optics->focal_length.uncertainty, in_ppm(axial.value - 1),
                       in_ppm(axial.uncertainty))},
          optics};
}

Finding describe_map(const ScaleMap& map, const LineMap& measured, double line) {
  const auto [lowest, highest] = std::ranges::minmax(map.scales);
  Finding finding{
      Status::estimated,
      fmt::format("from {:.7f} to {:.7f}, +- {} ppm (at worst {}), of which {} are "
                  "common to all pixels. The line was found in {} of {} pixels, and the map is {}.",
                  lowest, highest, in_ppm(median_of(map.uncertainties)),
                  in_ppm(std::ranges::max(map.uncertainties)), in_ppm(map.common_uncertainty),
                  numbers_in(map.measured).size(), map.scales.size(),
                  map.is_fitted ? "the fit to them" : "as measured")};
  if (measured.has_rivals) {
    finding.warnings.push_back(fmt::format(
        "other lines lie near {:g} cm-1, and the nearest was taken. The scale is wrong if the "
        "true one has moved by more than a part of their spacing.",
        line));
  }
  if (const double correction = typical_slope_correction(measured); std::abs(correction) > 2e-5) {
    finding.warnings.push_back(fmt::format(
        "the line is broad for the slope of its continuum. The scale was moved by {} ppm, which is "
        "right if the line takes a share of all that light. A narrower line is safer.",
        in_ppm(correction)));
  }
  return finding;
}

WavenumberScale judge_line_map(const LineMap& measured, const Pass& pass, double line) {
  constexpr double largest_uncertainty = 2e-3;
  const std::vector<double> found = numbers_in(measured.scales);
  const std::optional<OpticsFit> fit = OpticsFit::of(measured, pass.signal());
  Result<Optics> optics = judge_optics(fit, measured, pass.signal());
  const double highest = quantile_of(found, 0.98);
  const auto is_plausible = [](double scale) { return std::abs(scale - 1) < largest_laser_error; };
  if (!is_plausible(highest) && !(optics.value && is_plausible(optics.value->axial_scale.value))) {
    return without_scale(Status::refused,
                         fmt::format("the nearest line lies at {:.6g} cm-1, too far from {:g} for "
                                     "an error of the laser. Check --line and the OPD step.",
                                     highest * line, line));
  }

  const Index pixels = std::ssize(measured.scales);
  ScaleMap map{pass.image(),
               measured.scales,
               measured.uncertainties,
               measured.scales,
               std::hypot(measured.shape_uncertainty, typical_slope_correction(measured)),
               false};
  // Without optics to vouch for it, the fit only smooths, and is not carried into an empty half.
  map.is_fitted = fit && 50 * fit->outliers() <= std::ssize(found) &&
                  fit->chi_square() < 1.5 + 3 * std::sqrt(2 / static_cast<double>(found.size())) &&
                  (optics.value || 2 * std::ssize(found) > pixels);
  if (map.is_fitted) {
    fill_from_fit(*fit, measured, map);
  } else if (measured.has_rivals && count_strays(measured, fit, map.image) > 0) {
    return without_scale(Status::refused,
                         fmt::format("several lines lie near {:g} cm-1, and neighbouring pixels "
                                     "have found different ones. Choose a line that stands alone.",
                                     line));
  } else if (fill_from_neighbours(fit, map) > 0) {
    return without_scale(
        Status::refused,
        fmt::format("the line shows in only {} of {} pixels, which do not tell the scale of the "
                    "others. Fill the view with it.",
                    found.size(), pixels));
  }
  for (Index pixel = 0; pixel < pixels; ++pixel) {
    // A pixel's own correction is noisy, which the fit has averaged out.
    const double own = map.is_fitted ? 0 : std::abs(measured.slope_corrections[pixel]);
    map.uncertainties[pixel] =
        std::hypot(map.uncertainties[pixel], std::fmax(own, map.common_uncertainty));
  }
  if (const double typical = median_of(map.uncertainties); typical > largest_uncertainty) {
    return without_scale(Status::refused,
                         fmt::format("the line is too weak, broad or lopsided: it gives the scale "
                                     "only to {} ppm.",
                                     in_ppm(typical)));
  }
  return {{describe_map(map, measured, line), std::move(map)}, std::move(optics)};
}

Pass pass_for_lines(const Readings& readings) {
  // A map for off_axis has a value for each block of a binning.
  return readings.pass(readings.recordings().front(),
                       {"dark", "flat_field", "nonlinearity", "despike", "brightness_correction",
                        "binning", "resample_opd"});
}

}  // namespace

void check_line(const Readings& readings, double line) {
  const Options& instrument = readings.config().instrument;
  const Pass pass = pass_for_lines(readings);
  const double range = 1 / pass.signal().opd_step_cm;
  const bool is_complex = pass.signal().is_complex;
  const double lowest =
      is_complex ? instrument.find<double>("band_centre").value_or(0) - range / 2
                 : static_cast<double>(instrument.get<Index>("folding_order")) * range / 2;
  const double highest = lowest + (is_complex ? range : range / 2);
  if (line > std::max(lowest, 0.0) && line < highest) return;
  fail(ErrorKind::config, "--line is {:g}, and must lie between {:g} and {:g} cm-1.", line,
       std::max(lowest, 0.0), highest);
}

WavenumberScale estimate_scale(const Readings& readings, std::optional<double> line,
                               const std::optional<BadPixels>& bad) {
  if (readings.has_stage("off_axis"))
    return without_scale(Status::skipped, "the config has the stage off_axis.");
  if (!line) return without_scale(Status::skipped, "give a known line with --line WAVENUMBER.");
  if (readings.scene_moves()) {
    return without_scale(Status::refused,
                         "the scene moves over the detector, so an interferogram does not come "
                         "from one pixel. Characterize a recording of a still scene.");
  }
  Pass pass = pass_for_lines(readings);
  const std::optional<LineMap> measured = map_line(pass, *line * pass.signal().opd_step_cm, bad);
  if (measured) return judge_line_map(*measured, pass, *line);
  return without_scale(Status::refused,
                       fmt::format("no narrow line stands out of the noise from {:.6g} to {:.6g} "
                                   "cm-1.",
                                   lowest_scale * *line, (1 + largest_laser_error) * *line));
}

}  // namespace centerburst::characterize
