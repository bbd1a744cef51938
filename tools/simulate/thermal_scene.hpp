#pragma once

#include "tools/simulate/scene.hpp"

namespace centerburst {

/// Stripes of blackbodies from 250 to 320 K, perhaps behind an absorption line. Every view also
/// holds the instrument's own emission, which has another phase.
class ThermalScene final : public Scene {
 public:
  static constexpr double hot_kelvin = 330;
  static constexpr double cold_kelvin = 280;

  explicit ThermalScene(const Simulation& simulation);

  [[nodiscard]] Light light(View view, const Place& place) const override;
  /// The radiance, in W/(m2 sr cm-1).
  void truth(const Place& place, const SampledComponents& bins,
             std::span<float> values) const override;

  /// The scene's temperature in a column of an array.
  static double kelvin(Index column, Index columns);

 private:
  Index columns_;
  double line_depth_;
};

}  // namespace centerburst
