#include "tools/simulate/thermal_scene.hpp"

#include <algorithm>
#include <cmath>

namespace centerburst {
namespace {

/// 2hc^2 in W/(m2 sr cm-4), and hc/k in cm K.
constexpr double first_radiation_constant = 1.191042972e-8;
constexpr double second_radiation_constant = 1.438776877;

/// The components: first the stripes, then these.
constexpr Index stripes = 8;
constexpr std::array blackbodies{View::hot, View::cold, View::hot_after, View::cold_after};
enum : Index { emission_component = stripes + blackbodies.size(), line_component };

Index blackbody_component(View view) {
  return stripes + (std::ranges::find(blackbodies, view) - blackbodies.begin());
}

/// 987 cm-1, which falls on a bin.
constexpr double thermal_line_centre = 0.125;

Index stripe_at(Index column, Index columns) {
  return column * (stripes - 1) / std::max<Index>(columns - 1, 1);
}

double stripe_kelvin(Index stripe) { return 250 + 10 * static_cast<double>(stripe); }

/// Planck's law is the cube of the frequency times a series of exponentials. The responsivity is a
/// Gaussian over that cube, and an exponential only moves and scales a Gaussian.
Component detected_blackbody(double kelvin, double emissivity = 1, double phase = 0) {
  // Its height gives the hot view a centre burst of about 12,000 counts.
  constexpr Band response{0.145, 0.022, 2.6e7};
  // They leave under 1e-6 from 800 cm-1 up.
  constexpr int terms = 4;
  Component bands;
  for (int n = 1; n <= terms; ++n) {
    const double decay = n * second_radiation_constant / (Simulation::opd_step_cm * kelvin);
    const double shift = decay * response.width * response.width;
    const double height = response.height * std::exp(-decay * (response.centre - shift / 2));
    bands.push_back({response.centre - shift, response.width, emissivity * height, phase});
  }
  return bands;
}

std::vector<Component> thermal_components(const Simulation& simulation) {
  std::vector<Component> components(line_component + 1);
  for (Index stripe = 0; stripe < stripes; ++stripe)
    components[stripe] = detected_blackbody(stripe_kelvin(stripe));
  for (const View view : blackbodies) {
    Component& bands = components[blackbody_component(view)];
    bands = detected_blackbody(ThermalScene::blackbody_kelvin(view), simulation.emissivity);
    if (simulation.emissivity == 1) continue;
    std::ranges::copy(
        detected_blackbody(ThermalScene::surroundings_kelvin, 1 - simulation.emissivity),
        std::back_inserter(bands));
  }
  components[emission_component] = detected_blackbody(295, 0.4, 2.2);
  // A line as wide as the response would outshine it at the ends of the band.
  components[line_component] = {
      {thermal_line_centre, std::min(resolved_line_width(simulation), 0.01), -1}};
  return components;
}

}  // namespace

ThermalScene::ThermalScene(const Simulation& simulation)
    : Scene(thermal_components(simulation)),
      columns_(simulation.pixels.back()),
      line_depth_(simulation.line_depth),
      drift_(simulation.instrument_drift) {}

Light ThermalScene::light(View view, const Place& place) const {
  const double drift = drift_ * seconds(view) / drift_seconds;
  const float gain = place.vignetting() * static_cast<float>(1 - drift);
  const Share emission{emission_component, static_cast<float>(1 + drift)};
  if (view != View::scene) return {{{blackbody_component(view), gain}, emission}};
  const Index stripe = stripe_at(place.column, columns_);
  const double absorbed = line_depth_ * spectrum_of(components()[stripe], thermal_line_centre);
  return {{{stripe, gain}, {line_component, gain * static_cast<float>(absorbed)}, emission}};
}

void ThermalScene::truth(const Place& place, const SampledComponents& bins,
                         std::span<float> values) const {
  const auto [blackbody, line, emission] = light(View::scene, place);
  const double temperature = kelvin(place.column, columns_);
  for (Index k = 0; k < std::ssize(values); ++k) {
    const double wavenumber = bins.wavenumbers[k];
    const double planck = first_radiation_constant * std::pow(wavenumber, 3) /
                          std::expm1(second_radiation_constant * wavenumber / temperature);
    const double transmittance =
        bins.spectrum({blackbody, line}, k) / bins.spectrum({blackbody}, k);
    values[k] = static_cast<float>(planck * transmittance);
  }
}

double ThermalScene::blackbody_kelvin(View view) {
  // Both have warmed a little by the later views.
  return view == View::hot         ? 330
         : view == View::hot_after ? 330.25
         : view == View::cold      ? 280
                                   : 280.5;
}

double ThermalScene::seconds(View view) {
  if (view == View::scene) return 0.4 * drift_seconds;
  return view == View::hot_after || view == View::cold_after ? drift_seconds : 0;
}

double ThermalScene::kelvin(Index column, Index columns) {
  return stripe_kelvin(stripe_at(column, columns));
}

}  // namespace centerburst
