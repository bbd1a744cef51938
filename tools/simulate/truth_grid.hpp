#pragma once

#include <optional>

#include "tools/simulate/simulation.hpp"

namespace centerburst {

/// The bins that the simulator's config gives, and so those of the truth.
class TruthGrid {
 public:
  /// In cm-1.
  struct Crop {
    double min;
    double max;
  };

  explicit TruthGrid(const Simulation& simulation);

  [[nodiscard]] Index zero_fill() const { return zero_fill_; }
  /// A quotient is kept only where there is light.
  [[nodiscard]] const std::optional<Crop>& crop() const { return crop_; }
  [[nodiscard]] Index bins() const { return bins_; }
  [[nodiscard]] double wavenumber(Index bin) const;

 private:
  Index zero_fill_;
  std::optional<Crop> crop_;
  /// Of the whole transform, in cm-1.
  double origin_;
  double bin_width_;
  Index first_bin_ = 0;
  Index bins_;
};

}  // namespace centerburst
