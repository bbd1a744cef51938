#include "tools/simulate/scene.hpp"

#include <algorithm>
#include <cmath>

#include "tools/simulate/textured_scene.hpp"
#include "tools/simulate/thermal_scene.hpp"

namespace centerburst {
namespace {

/// The height that gives the continuum a centre burst of about 12,000 counts.
constexpr double brightness = 56000;

Component continuum() { return {{0.20, 0.05, brightness}, {0.31, 0.045, 0.6 * brightness}}; }

/// A continuum behind a plume of one gas and a gradient of another.
class GasScene final : public Scene {
 public:
  explicit GasScene(const Simulation& simulation)
      : Scene(gas_components(simulation)),
        pixels_(simulation.pixels),
        tile_(simulation.background) {}

  [[nodiscard]] Light light(View view, const Place& place) const override {
    if (view == View::background) return {{{0, place.vignetting()}}};
    const float gain = in_tile(place).vignetting();
    const float plume = 1 / (1 + 20 * place.radius_squared());
    return {{{0, gain}, {1, gain * plume}, {2, gain * place.x}}};
  }

  /// With a background, the absorbance.
  void truth(const Place& place, const SampledComponents& bins,
             std::span<float> values) const override {
    Scene::truth(place, bins, values);
    if (tile_.empty()) return;
    const Light background = light(View::background, in_tile(place));
    for (Index k = 0; k < std::ssize(values); ++k)
      values[k] = static_cast<float>(std::log10(bins.spectrum(background, k) / values[k]));
  }

 private:
  /// A mosaic repeats the optics of one tile, which is all that its background shows.
  [[nodiscard]] Place in_tile(const Place& place) const {
    if (tile_.empty()) return place;
    Shape point = unravel(place.number, pixels_);
    std::ranges::transform(point, tile_, point.begin(), std::modulus<>());
    return {tile_, Box::whole(tile_).offset_of(point)};
  }

  Shape pixels_;
  Shape tile_;
};

/// A broad band, which gives a clear centre burst, and well away from it a narrow one. The
/// reference view sees the continuum.
class TwoBandScene final : public Scene {
 public:
  TwoBandScene(const Band& broad, const Band& narrow) : Scene({{broad}, {narrow}, continuum()}) {}

  [[nodiscard]] Light light(View view, const Place& place) const override {
    const float gain = place.vignetting();
    return view == View::reference ? Light{{{2, gain}}} : Light{{{0, gain}, {1, gain}}};
  }
};

}  // namespace

void Scene::truth(const Place& place, const SampledComponents& bins,
                  std::span<float> values) const {
  const Light seen = light(View::scene, place);
  for (Index k = 0; k < std::ssize(values); ++k)
    values[k] = static_cast<float>(bins.spectrum(seen, k));
}

std::unique_ptr<Scene> make_scene(const Simulation& simulation) {
  const double width = resolved_line_width(simulation);
  switch (simulation.scene) {
    case SceneKind::line:
      return std::make_unique<TwoBandScene>(Band{0.075, 0.017, 3 * brightness},
                                            Band{0.2, width, 3 * brightness});
    case SceneKind::difference:
      // Both peaks fall on bins.
      return std::make_unique<TwoBandScene>(Band{3.0 / 32, 0.026, 2 * brightness},
                                            Band{7.0 / 32, width, -brightness});
    case SceneKind::thermal:
      return std::make_unique<ThermalScene>(simulation);
    case SceneKind::gases:
      break;
  }
  if (simulation.is_textured()) return std::make_unique<TexturedScene>(simulation);
  return std::make_unique<GasScene>(simulation);
}

std::vector<Component> gas_components(const Simulation& simulation) {
  const auto absorption = [&](double centre, double depth) {
    return Band{centre, resolved_line_width(simulation), -depth * spectrum_of(continuum(), centre)};
  };
  return {continuum(), {absorption(0.16, 0.5), absorption(0.34, 0.3)}, {absorption(0.25, 0.6)}};
}

double resolved_line_width(const Simulation& simulation) {
  return std::clamp(4.0 / static_cast<double>(simulation.long_wing()), 2e-4, 0.02);
}

}  // namespace centerburst
