#pragma once

#include <limits>
#include <optional>

#include "datasets/cube.hpp"

namespace centerburst::inspection {

struct ZpdSpread {
  Index first;
  Index median;
  Index last;
  /// Of the typical line.
  Index short_wing;
  Index long_wing;

  [[nodiscard]] bool is_single_sided() const { return 2 * short_wing < long_wing; }
};

/// What a sample of the lines along one axis shows, if they are taken for interferograms.
struct LineStatistics {
  /// Noise stays under this.
  static constexpr double least_burst = 6;

  Index lines = 0;
  Index not_finite = 0;
  Index constant = 0;
  Index saturated = 0;
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  Index samples_at_highest = 0;
  /// How far a burst of fringes stands above the rest of a line, times the share of the lines that
  /// have it at about the same place.
  double burst = 0;
  /// Absent if no line has a burst.
  std::optional<ZpdSpread> zpd;

  /// The top of a converter with fewer bits than the type, if several samples stop there.
  [[nodiscard]] std::optional<double> likely_clipping_level() const;
};

LineStatistics measure_lines(const CubeReader& cube, Index axis);

}  // namespace centerburst::inspection
