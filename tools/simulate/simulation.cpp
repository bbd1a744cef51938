#include "tools/simulate/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/random.hpp"

namespace centerburst {

std::string_view name_of(View view) {
  constexpr std::array<std::string_view, 7> names{"interferogram", "background", "reference", "hot",
                                                  "cold",          "hot_after",  "cold_after"};
  return names.at(static_cast<std::size_t>(view));
}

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

std::vector<View> Simulation::other_views() const {
  if (!background.empty()) return {View::background};
  if (scene == SceneKind::difference) return {View::reference};
  if (scene != SceneKind::thermal) return {};
  if (instrument_drift == 0) return {View::hot, View::cold};
  return {View::hot, View::cold, View::hot_after, View::cold_after};
}

std::optional<Index> Simulation::sweeps_of(View view) const {
  if (view == View::scene || !sweeps) return sweeps;
  // One sweep in each direction serves any even number of them.
  return view_sweeps.value_or(*sweeps % 2 == 0 ? 2 : *sweeps);
}

double Simulation::slip(View view, Index sweep) const {
  // The hot view's first sweep in each direction is what the others slip against.
  if (slips == 0 || (view == View::hot && sweep < 2)) return 0;
  const double unit =
      random_unit(random_bits(seed_of(Draw::slip), static_cast<std::uint64_t>(view)), sweep);
  if (!whole_slips) return slips * (2 * unit - 1);
  return std::floor(unit * (2 * std::floor(slips) + 1)) - std::floor(slips);
}

SweepFault Simulation::fault_of(View view, Index sweep) const {
  const auto found = std::ranges::find(bad_sweeps, sweep, &BadSweep::sweep);
  return view == View::scene && found != bad_sweeps.end() ? found->fault : SweepFault::none;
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
