#pragma once

#include <array>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "tools/simulate/band.hpp"
#include "tools/simulate/place.hpp"
#include "tools/simulate/simulation.hpp"

namespace centerburst {

struct Share {
  Index component = 0;
  float amount = 0;
};

/// What reaches one pixel.
using Light = std::array<Share, 3>;

/// A scene's components on a range of bins, as an ideal restoration gives them.
struct SampledComponents {
  std::vector<double> wavenumbers;
  /// [component][bin]
  std::vector<std::vector<double>> spectra;

  [[nodiscard]] double spectrum(const Light& light, Index bin) const {
    double sum = 0;
    for (const Share& share : light) sum += share.amount * spectra[share.component][bin];
    return sum;
  }
};

/// Every pixel sees a mixture of a few components, so their fringes can be tabulated.
class Scene {
 public:
  explicit Scene(std::vector<Component> components) : components_(std::move(components)) {}
  virtual ~Scene() = default;

  [[nodiscard]] const std::vector<Component>& components() const { return components_; }
  [[nodiscard]] virtual Light light(View view, const Place& place) const = 0;
  /// What the simulator's config should give: unless overridden, the spectrum of the light.
  virtual void truth(const Place& place, const SampledComponents& bins,
                     std::span<float> values) const;

 private:
  std::vector<Component> components_;
};

std::unique_ptr<Scene> make_scene(const Simulation& simulation);

/// A continuum, and what each of two gases takes from it.
std::vector<Component> gas_components(const Simulation& simulation);

/// Wide enough for the scan to resolve, so that apodization changes a line by under 1%.
double resolved_line_width(const Simulation& simulation);

}  // namespace centerburst
