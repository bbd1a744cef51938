// An instrument's own emission cancels the signal of a scene at about its own temperature, or a
// lower one. Two views tell that temperature. Swapped, they put it on the far side of themselves.

#include "pipeline/checks/blackbodies.hpp"

#include <fmt/core.h>

#include <complex>

#include "pipeline/checks/median.hpp"
#include "pipeline/validator.hpp"
#include "stages/blackbody.hpp"

namespace centerburst {
namespace {

constexpr double warmest_instrument_kelvin = 315;
/// Colder than this, a view shows little but the instrument, and often has the larger burst.
constexpr double cryogenic_kelvin = 200;

struct Views {
  const op::Calibrate& calibrate;
  double hot_kelvin;
  double cold_kelvin;

  /// The temperature of a scene that would give no signal at the strongest bin, or 0 if the warmer
  /// view has the stronger signal there. Empty for a dead pixel.
  [[nodiscard]] std::optional<double> null_kelvin(const Eigen::ArrayXcf& hot,
                                                  const Eigen::ArrayXcf& cold) const {
    if (!hot.allFinite() || !cold.allFinite()) return std::nullopt;
    // The span discounts the lowest bins, which a drift can fill.
    const auto span = Eigen::ArrayXf::Map(calibrate.span.data, hot.size());
    Index bin = 0;
    if (!(((hot - cold).abs() * span.abs()).maxCoeff(&bin) > 0)) return std::nullopt;
    const double share =
        (std::complex<double>(-cold[bin]) / std::complex<double>(hot[bin] - cold[bin])).real();
    if ((share > 0.5) != (hot_kelvin > cold_kelvin)) return 0;
    // ln B is nearly linear in 1 / T.
    const double base = calibrate.base[static_cast<int>(bin)];
    const double position = std::log1p(share * span[bin] / base) / std::log1p(span[bin] / base);
    const double inverse = 1 / cold_kelvin + position * (1 / hot_kelvin - 1 / cold_kelvin);
    return std::isfinite(inverse) ? std::optional(1 / std::max(inverse, 1e-4)) : std::nullopt;
  }

  /// How much of the contrast that their temperatures promise the views have at their strongest
  /// bin.
  [[nodiscard]] double contrast(const Eigen::ArrayXcf& hot, const Eigen::ArrayXcf& cold) const {
    const auto span = Eigen::ArrayXf::Map(calibrate.span.data, hot.size());
    Index bin = 0;
    (hot.abs() * span.abs()).maxCoeff(&bin);
    const double base = calibrate.base[static_cast<int>(bin)];
    return std::abs(hot[bin] - cold[bin]) / std::abs(hot[bin]) * std::max(base, base + span[bin]) /
           std::abs(span[bin]);
  }
};

}  // namespace

void check_blackbodies(const Config& config, const Chain& chain, Index pixels, TableReader read_row,
                       CheckList& checks) {
  const auto* calibrate = chain.find_op<op::Calibrate>();
  if (calibrate == nullptr) return;
  const Options& stage = config.stages[find_stage(config.stages, "calibration")].options;
  const Views views{*calibrate, mean_kelvin(choose_views(stage, "hot", config.input)),
                    mean_kelvin(choose_views(stage, "cold", config.input))};
  const TableLayout& hot_table = chain.program.tables[calibrate->hot.slot];
  const TableLayout& cold_table = chain.program.tables[calibrate->cold.slot];
  Eigen::ArrayXcf hot(hot_table.length);
  Eigen::ArrayXcf cold(cold_table.length);
  std::vector<double> nulls;
  std::vector<double> contrasts;
  for (const Index number : thinned(sample_of_pixels(volume(hot_table.pixels)), pixels)) {
    const Box pixel = Box::at(unravel(number, hot_table.pixels));
    read_row(hot_table.number, pixel, reinterpret_cast<std::byte*>(hot.data()));
    read_row(cold_table.number, pixel, reinterpret_cast<std::byte*>(cold.data()));
    if (const auto kelvin = views.null_kelvin(hot, cold)) nulls.push_back(*kelvin);
    if (const double contrast = views.contrast(hot, cold); std::isfinite(contrast))
      contrasts.push_back(contrast);
  }
  // An instrument would have to outshine its blackbodies twentyfold to leave so little.
  constexpr double least_contrast = 0.05;
  if (!contrasts.empty() && median_of(contrasts) < least_contrast) {
    return checks.add_at_least("blackbodies", median_of(contrasts), least_contrast, [&] {
      return fmt::format(
          "calibration.hot and calibration.cold hardly differ in most of {} sampled pixels, so "
          "they show the same blackbody. Check their paths and datasets.",
          contrasts.size());
    });
  }
  if (nulls.empty()) return checks.skip("blackbodies");
  const double cooler = std::min(views.hot_kelvin, views.cold_kelvin);
  const double warmer = std::max(views.hot_kelvin, views.cold_kelvin);
  const double limit =
      std::max(warmest_instrument_kelvin, cooler < cryogenic_kelvin ? warmer + 20 : 0);
  const double kelvin = median_of(nulls);
  checks.add_at_most("blackbodies", kelvin, limit, [&] {
    return fmt::format(
        "the view at {:g} K has a stronger signal than that at {:g} K in most of {} sampled "
        "pixels, as if the instrument were at {:.0f} K. Unless it is, calibration.hot and "
        "calibration.cold are swapped.",
        cooler, warmer, nulls.size(), kelvin);
  });
}

}  // namespace centerburst
