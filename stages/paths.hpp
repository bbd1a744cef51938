#pragma once

#include <string>
#include <vector>

#include "core/box.hpp"
#include "kernels/instant.hpp"

namespace centerburst {

/// Where the samples of one array lie, if not at even steps of OPD. The paths of the input and of
/// its sources all lead to the same even steps.
struct Paths {
  /// How many there are along each pixel axis. They repeat as a table's rows do, and are numbered
  /// row-major.
  Shape pixels;

  /// The even steps.
  Index samples = 0;
  double step_cm = 0;

  /// From `opd_positions`, for each path: each sample's OPD, in even steps from the first of those.
  std::vector<std::vector<double>> positions = {};

  /// Whether they differ between the rows of a scan. They then all rise, or all fall.
  bool are_fringes = false;

  /// From `laser_signal`, path after path: when each of the even steps was reached.
  std::vector<Instant> instants = {};
  /// The samples in one step where a mirror was fastest.
  double shortest_step = 0;

  std::vector<std::string> warnings = {};

  [[nodiscard]] Index count() const { return volume(pixels); }
};

}  // namespace centerburst
