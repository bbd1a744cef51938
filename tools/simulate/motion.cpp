#include "tools/simulate/motion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>

#include "core/random.hpp"
#include "tools/simulate/noise.hpp"

namespace centerburst {
namespace {

/// In frames.
constexpr std::array<double, 3> wander_periods{53, 131, 337};

/// Of unit variance, half of it independent from frame to frame and half a slow wander.
double unit_shake(std::uint64_t seed, Index frame) {
  const auto time = static_cast<double>(frame);
  double wander = 0;
  for (Index i = 0; i < std::ssize(wander_periods); ++i)
    wander += std::sin(2 * std::numbers::pi * (time / wander_periods[i] + random_unit(~seed, i)));
  return noise_from(random_bits(seed, frame)) / std::numbers::sqrt2 +
         wander / std::sqrt(wander_periods.size());
}

double steady_speed(const Simulation& simulation) {
  return simulation.scan.value_or(0) * (1 + simulation.speed_error);
}

}  // namespace

SceneOffset scene_offset(const Simulation& simulation, Index frame) {
  const auto shake = [&](Simulation::Draw stream) {
    const std::uint64_t seed = simulation.seed_of(stream);
    return simulation.shake * (unit_shake(seed, frame) - unit_shake(seed, 0));
  };
  return {shake(Simulation::Draw::row_shake),
          steady_speed(simulation) * static_cast<double>(frame) +
              shake(Simulation::Draw::column_shake)};
}

double nominal_frames(const Simulation& simulation) {
  return static_cast<double>(simulation.pixels.front()) +
         static_cast<double>(simulation.samples - 1) / std::abs(steady_speed(simulation));
}

ScanExtent scan_extent(const Simulation& simulation) {
  // The assembler forgives a path that it has measured for falling this much short.
  const double slack = simulation.has_scan_errors() ? 0.05 : 0;
  const double width = static_cast<double>(simulation.samples - 1) - slack;
  const Index wanted = simulation.pixels.front();
  // Shake can make the count skip the wanted one and come back to it, but not this late.
  const double last_chance =
      nominal_frames(simulation) + 2 + 10 * simulation.shake / std::abs(steady_speed(simulation));

  std::optional<ScanExtent> best;
  double farthest = 0;
  for (Index frame = 1; !best || static_cast<double>(frame) < last_chance; ++frame) {
    const double along = scene_offset(simulation, frame).columns;
    farthest = std::max(farthest, std::abs(along));
    const double speed = along / static_cast<double>(frame);
    // Early on, shake can all but undo the scan.
    if (speed / steady_speed(simulation) < 0.5) continue;
    const Index lines = std::lround(std::floor((farthest - width) / std::abs(speed) + 1e-9)) + 1;
    if (lines >= wanted && (!best || lines < best->lines)) best = {frame + 1, lines, speed};
  }
  return *best;
}

}  // namespace centerburst
