#include "tools/simulate/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/random.hpp"

namespace centerburst {

Index Simulation::long_wing() const { return std::max(zpd, samples - 1 - zpd); }

double Simulation::band_start() const {
  return complex_samples ? complex_centre - 0.25 : static_cast<double>(folding_order) / 2;
}

double Simulation::position(Index sample) const {
  constexpr double wobble_period = 400;
  const auto t = static_cast<double>(sample - zpd);
  if (!has_uneven_steps()) return t;
  return t + wobble * std::sin(2 * std::numbers::pi * t / wobble_period) +
         jitter * (2 * draw(Draw::jitter, sample) - 1);
}

double Simulation::cosine(Index pixel) const {
  if (!focal_length) return 1;
  const Index columns = pixels.back();
  const auto from_axis = [&](int axis, Index coordinate, Index length) {
    return static_cast<double>(coordinate) -
           (optical_axis.empty() ? static_cast<double>(length - 1) / 2 : optical_axis[axis]);
  };
  return *focal_length / std::hypot(*focal_length,
                                    from_axis(0, pixel / columns, volume(pixels) / columns),
                                    from_axis(1, pixel % columns, columns));
}

std::uint64_t Simulation::seed_of(Draw stream) const {
  return random_bits(~seed, static_cast<std::uint64_t>(stream));
}

double Simulation::draw(Draw stream, Index number) const {
  return random_unit(seed_of(stream), number);
}

const std::array<Workload, 3>& workloads() {
  static const std::array<Workload, 3> all{{{"pushbroom", {{1024, 1024}, 256, 32}},
                                            {"camera", {{512, 640}, 2000, 1000}},
                                            {"microscope", {{256, 256}, 4096, 512}}}};
  return all;
}

}  // namespace centerburst
