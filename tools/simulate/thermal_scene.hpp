#pragma once

#include "tools/simulate/scene.hpp"

namespace centerburst {

/// Stripes of blackbodies from 250 to 320 K, perhaps behind an absorption line. Every view also
/// holds the instrument's own emission, which has another phase.
class ThermalScene final : public Scene {
 public:
  /// What a grey blackbody reflects.
  static constexpr double surroundings_kelvin = 295;
  /// The seconds from the first views of a drifting instrument to its last ones.
  static constexpr double drift_seconds = 100;

  explicit ThermalScene(const Simulation& simulation);

  [[nodiscard]] Light light(View view, const Place& place) const override;
  /// The radiance, in W/(m2 sr cm-1).
  void truth(const Place& place, const SampledComponents& bins,
             std::span<float> values) const override;

  /// The scene's temperature in a column of an array.
  static double kelvin(Index column, Index columns);
  static double blackbody_kelvin(View view);
  /// When a drifting instrument takes a view.
  static double seconds(View view);

 private:
  Index columns_;
  double line_depth_;
  double drift_;
};

}  // namespace centerburst
