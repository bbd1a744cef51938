#include "tools/simulate/detector.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace centerburst {
namespace {

using Draw = Simulation::Draw;

constexpr double spike_counts = 5000;

}  // namespace

float Detector::gain(Index pixel) const {
  const double spread = simulation_.detector.gain_spread;
  return static_cast<float>(1 + spread * (2 * simulation_.draw(Draw::gain, pixel) - 1));
}

float Detector::dark(Index pixel) const {
  return static_cast<float>(simulation_.detector.dark * simulation_.draw(Draw::dark, pixel));
}

bool Detector::is_dead(Index pixel) const {
  return simulation_.draw(Draw::dead, pixel) < simulation_.detector.dead_pixels;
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

void Detector::read(Index pixel, Index sweep, bool is_scene, Index first,
                    std::span<const float> fringes, std::span<double> counts) const {
  const DetectorDefects& defects = simulation_.detector;
  if (is_dead(pixel)) {
    std::ranges::fill(counts, dark(pixel));
    return;
  }
  add_pedestal(fringes, counts);
  if (is_scene && defects.drift > 0) add_drift(first, counts);
  respond([factor = gain(pixel)](Index) { return factor; },
          [offset = dark(pixel)](Index) { return offset; }, counts);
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

void Detector::add_spike(Index interferogram, Index first, std::span<double> counts) const {
  const std::optional<Index> sample = spike(interferogram);
  if (!sample || *sample < first || *sample >= first + std::ssize(counts)) return;
  const bool is_upward = simulation_.draw(Draw::spike_sign, interferogram) < 0.5;
  counts[*sample - first] += is_upward ? spike_counts : -spike_counts;
}

}  // namespace centerburst
