#pragma once

#include "datasets/cube.hpp"

namespace centerburst {

/// What a file says of its OPD, in a vendor's settings or through an axis that is called so. The
/// name counts, since a mirror's position is half the OPD.
struct RecordedOpd {
  RecordedOpd(const CubeReader& cube, const Measurement& measurement);

  std::optional<Index> axis;
  /// The mean, and positive whichever way the scan runs.
  std::optional<double> step_cm;
  /// In steps: how far a sample lies from where an even scan has it, at most.
  double unevenness = 0;
};

/// Empty unless the axis has a unit of length.
std::optional<double> centimetres_per_unit(const Axis& axis);

}  // namespace centerburst
