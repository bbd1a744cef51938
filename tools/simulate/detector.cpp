#include "tools/simulate/detector.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/random.hpp"

namespace centerburst {
namespace {

using Draw = Simulation::Draw;

constexpr double spike_counts = 5000;
constexpr double blink_counts = 500;

}  // namespace

float Detector::gain(Index pixel) const {
  const double spread = simulation_.detector.gain_spread;
  return static_cast<float>(1 + spread * (2 * simulation_.draw(Draw::gain, pixel) - 1));
}

float Detector::dark(Index pixel) const {
  return static_cast<float>(simulation_.detector.dark * simulation_.draw(Draw::dark, pixel));
}

PixelFault Detector::fault(Index pixel) const {
  const DetectorDefects& defects = simulation_.detector;
  // The faults share one draw, so that a pixel has at most one.
  double place = simulation_.draw(Draw::dead, pixel);
  for (const auto& [fault, share] : {std::pair{PixelFault::dead, defects.dead_pixels},
                                     {PixelFault::unresponsive, defects.unresponsive_pixels},
                                     {PixelFault::blinking, defects.blinking_pixels},
                                     {PixelFault::noisy, defects.noisy_pixels}}) {
    if (place < share) return fault;
    place -= share;
  }
  return PixelFault::none;
}

float Detector::response(Index pixel) const {
  return fault(pixel) == PixelFault::unresponsive ? 0.05F : 1;
}

float Detector::noise_factor(Index pixel) const {
  return fault(pixel) == PixelFault::noisy ? 10 : 1;
}

std::optional<Index> Detector::spike(Index interferogram) const {
  if (simulation_.draw(Draw::has_spike, interferogram) >= simulation_.detector.spikes) return {};
  // Among strong fringes a spike could be neither found nor repaired.
  const Index guard = std::max<Index>(64, simulation_.long_wing() / 4);
  const Index before = std::max<Index>(simulation_.zpd - guard, 0);
  const Index after = std::max<Index>(simulation_.samples - 1 - simulation_.zpd - guard, 0);
  const auto choice = static_cast<Index>(simulation_.draw(Draw::spike_place, interferogram) *
                                         static_cast<double>(before + after));
  return choice < before ? choice : simulation_.samples - 1 - (choice - before);
}

double Detector::quadratic_coefficient() const {
  return simulation_.detector.nonlinearity / pedestal_counts;
}

template <class Gain, class Dark>
void Detector::respond(const Gain& gain_at, const Dark& dark_at, std::span<double> counts) const {
  const DetectorDefects& defects = simulation_.detector;
  if (defects.gain_spread > 0) {
    for (Index i = 0; i < std::ssize(counts); ++i) counts[i] *= gain_at(i);
  }
  if (defects.nonlinearity > 0) {
    const double a = quadratic_coefficient();
    for (double& x : counts) x = 2 * x / (1 + std::sqrt(1 + 4 * a * std::max(x, 0.0)));
  }
  if (defects.dark > 0) {
    for (Index i = 0; i < std::ssize(counts); ++i) counts[i] += dark_at(i);
  }
}

void Detector::read(Index pixel, Index sweep, View view, Index first,
                    std::span<const float> fringes, std::span<double> counts) const {
  const bool is_scene = view == View::scene;
  const DetectorDefects& defects = simulation_.detector;
  if (is_dead(pixel)) {
    std::ranges::fill(counts, dark(pixel));
    return;
  }
  add_pedestal(fringes, counts);
  if (is_scene && defects.drift > 0) add_drift(first, counts);
  respond([factor = gain(pixel)](Index) { return factor; },
          [offset = dark(pixel)](Index) { return offset; }, counts);
  if (fault(pixel) == PixelFault::blinking) {
    const std::uint64_t seed =
        random_bits(simulation_.seed_of(Draw::blink), static_cast<std::uint64_t>(view));
    add_blinking(random_bits(seed, sweep * volume(simulation_.pixels) + pixel), first, counts);
  }
  if (is_scene && defects.spikes > 0)
    add_spike(sweep * volume(simulation_.pixels) + pixel, first, counts);
  if (!defects.clip) return;
  const auto level = static_cast<double>(*defects.clip);
  for (double& x : counts) x = std::min(x, level);
}

void Detector::read_row(Index row, Index first, std::span<const float> fringes,
                        std::span<double> counts) const {
  const Index pixel = row * simulation_.samples + first;
  add_pedestal(fringes, counts);
  respond([&](Index i) { return gain(pixel + i); }, [&](Index i) { return dark(pixel + i); },
          counts);
}

void Detector::add_pedestal(std::span<const float> fringes, std::span<double> counts) const {
  const double pedestal = simulation_.complex_samples ? 0 : pedestal_counts;
  std::ranges::transform(fringes, counts.begin(), [&](float fringe) { return pedestal + fringe; });
}

void Detector::add_drift(Index first, std::span<double> counts) const {
  // One whole period keeps the mean brightness. At the ZPD it is both off the mean and changing.
  const double step = 2 * std::numbers::pi / static_cast<double>(simulation_.samples);
  for (Index i = 0; i < std::ssize(counts); ++i) {
    const auto t = static_cast<double>(first + i - simulation_.zpd);
    counts[i] *= 1 + simulation_.detector.drift * std::sin(step * t + 1);
  }
}

void Detector::add_blinking(std::uint64_t seed, Index first, std::span<double> counts) const {
  // The level switches once in each quarter of a scan, somewhere in its middle half.
  constexpr double switches = 4;
  for (Index i = 0; i < std::ssize(counts); ++i) {
    const double place =
        switches * static_cast<double>(first + i) / static_cast<double>(simulation_.samples);
    const auto quarter = static_cast<Index>(place);
    const bool has_switched =
        place - static_cast<double>(quarter) > 0.25 + random_unit(seed, quarter) / 2;
    if (has_switched == (quarter % 2 == 0)) counts[i] += blink_counts;
  }
}

void Detector::add_spike(Index interferogram, Index first, std::span<double> counts) const {
  const std::optional<Index> sample = spike(interferogram);
  if (!sample || *sample < first || *sample >= first + std::ssize(counts)) return;
  const bool is_upward = simulation_.draw(Draw::spike_sign, interferogram) < 0.5;
  counts[*sample - first] += is_upward ? spike_counts : -spike_counts;
}

}  // namespace centerburst
