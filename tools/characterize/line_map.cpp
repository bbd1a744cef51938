#include "tools/characterize/line_map.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "pipeline/checks/median.hpp"
#include "tools/characterize/line_position.hpp"

namespace centerburst::characterize {
namespace {

using Positions = std::vector<LinePosition>;

/// A burst that is clipped lies where the window is 0.
constexpr std::uint32_t flags_that_spare_lines =
    flag::spike_repaired | flag::partial_block | flag::saturated;

template <class Value>
double median_over(const Positions& positions, const Value& value) {
  std::vector<double> values(positions.size());
  std::ranges::transform(positions, values.begin(), value);
  return median_of(std::move(values));
}

/// What noise does not explain of the typical shift under another window.
double window_bias(const Positions& positions) {
  const double shift = median_over(positions, [](const auto& at) { return at.window_shift.value; });
  const double noise =
      median_over(positions, [](const auto& at) { return at.window_shift.uncertainty; });
  return std::sqrt(
      std::max(shift * shift - 4 * noise * noise / static_cast<double>(positions.size()), 0.0));
}

/// The `reaches` descend. The first that shows a line tells which is meant, and the list
/// ends where a shorter one blends it with others.
std::map<Index, LinePosition> same_line_at(const LineFinder& finder,
                                           const std::vector<Index>& reaches) {
  std::map<Index, LinePosition> found;
  std::optional<double> meant;
  double tolerance = 0;
  for (const Index reach : reaches) {
    const std::optional<LinePosition> position = finder.find(reach);
    if (!position) continue;
    const auto [frequency, uncertainty] = position->frequency;
    if (meant && std::abs(frequency - *meant) > tolerance + 5 * uncertainty) break;
    found.emplace(reach, *position);
    if (meant) continue;
    meant = frequency;
    tolerance = 0.25 / static_cast<double>(std::min(reach, finder.long_wing())) + 5 * uncertainty;
  }
  return found;
}

/// A short window lets the continuum and other lines in, and a long one noise. This tries them on
/// some pixels.
std::optional<Index> choose_reach(Pass& pass, const LineSearch& search,
                                  const std::optional<BadPixels>& bad) {
  constexpr Index trial_traces = 96;
  constexpr double least_fringes = 10;
  constexpr double least_reach = 24;
  std::vector<Index> reaches;
  const double shortest = std::max(least_reach, least_fringes / std::abs(search.nominal));
  for (Index reach = pass.signal().length; static_cast<double>(reach) >= shortest;
       reach = reach * 5 / 6)
    reaches.push_back(reach);
  std::map<Index, Positions> by_reach;
  std::mutex mutex;
  const Shape image = pass.image();
  pass.run(
      [&](const Trace& trace) {
        if (!is_sound(trace, image, bad, flags_that_spare_lines)) return;
        const LineFinder finder(trace.samples, search, trace.transforms);
        const auto found = same_line_at(finder, reaches);
        const std::scoped_lock lock(mutex);
        for (const auto& [reach, position] : found) by_reach[reach].push_back(position);
      },
      trial_traces);

  std::size_t most_found = 1;
  for (const auto& [reach, positions] : by_reach)
    most_found = std::max(most_found, positions.size());
  std::optional<Index> best;
  double least_error = std::numeric_limits<double>::infinity();
  for (const auto& [reach, positions] : by_reach) {
    if (10 * positions.size() < 9 * most_found) continue;
    // Noise averages out over the pixels, and a bias does not.
    const double error =
        std::hypot(median_over(positions, [](const auto& at) { return at.frequency.uncertainty; }),
                   4 * window_bias(positions));
    if (error >= least_error) continue;
    least_error = error;
    best = reach;
  }
  return best;
}

/// The weighted mean of a pixel's sweeps, without any that has found another line.
Estimate mean_frequency(const Positions& sweeps, double resolution) {
  const double middle = median_over(sweeps, [](const auto& at) { return at.frequency.value; });
  double sum = 0;
  double weights = 0;
  for (const LinePosition& sweep : sweeps) {
    if (std::abs(sweep.frequency.value - middle) > resolution / 4) continue;
    const double weight = std::pow(sweep.frequency.uncertainty, -2);
    sum += weight * sweep.frequency.value;
    weights += weight;
  }
  return {sum / weights, 1 / std::sqrt(weights)};
}

}  // namespace

std::optional<LineMap> map_line(Pass& pass, double frequency, const std::optional<BadPixels>& bad) {
  // Those of the map, and those that the caller then fits.
  constexpr Index maps = 16;
  const Shape image = pass.image();
  const Index pixels = volume(image);
  const Index sweeps = pass.sweeps();
  using Found = std::optional<LinePosition>;
  pass.reserve(pixels * ((sweeps + 1) * size_of<Found> + maps * size_of<double>));
  LineSearch search{frequency, frequency * lowest_scale, frequency * (1 + largest_laser_error)};
  if (!pass.signal().is_complex) {
    // Beyond the point at which the spectrum folds lies the line's mirror image.
    search.lowest = std::max(search.lowest, std::floor(2 * frequency) / 2);
    search.highest = std::min(search.highest, std::ceil(2 * frequency) / 2);
  }
  const std::optional<Index> reach = choose_reach(pass, search, bad);
  if (!reach) return {};

  std::vector<Found> found(pixels * sweeps);
  pass.run([&](const Trace& trace) {
    if (!is_sound(trace, image, bad, flags_that_spare_lines)) return;
    found[trace.pixel * sweeps + trace.sweep] =
        LineFinder(trace.samples, search, trace.transforms).find(*reach);
  });

  const double resolution = 1 / static_cast<double>(*reach);
  const PixelMap empty(pixels, std::numeric_limits<double>::quiet_NaN());
  LineMap measured{empty, empty, empty, 0, resolution / frequency, false};
  Positions one_of_each;
  for (Index pixel = 0; pixel < pixels; ++pixel) {
    Positions own;
    for (const Found& sweep : std::span(found).subspan(pixel * sweeps, sweeps)) {
      if (sweep) own.push_back(*sweep);
    }
    if (own.empty()) continue;
    const Estimate mean = mean_frequency(own, resolution);
    measured.scales[pixel] = mean.value / frequency;
    measured.uncertainties[pixel] = mean.uncertainty / frequency;
    measured.slope_corrections[pixel] =
        median_over(own, [](const auto& at) { return at.slope_correction; }) / frequency;
    one_of_each.push_back(own[pixel % std::ssize(own)]);
  }
  measured.shape_uncertainty = 2 * window_bias(one_of_each) / frequency;
  measured.has_rivals = 20 * std::ranges::count(one_of_each, true, &LinePosition::has_rival) >
                        std::ssize(one_of_each);
  return measured;
}

}  // namespace centerburst::characterize
