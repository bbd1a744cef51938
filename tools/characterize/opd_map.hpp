#pragma once

#include "datasets/opened_input.hpp"
#include "pipeline/monitor.hpp"
#include "tools/characterize/finding.hpp"
#include "tools/characterize/neighbourhood.hpp"

namespace centerburst::characterize {

/// The OPD of each row and column of a scan's frames.
struct OpdMap {
  /// The input's rows, if it has any, and its columns, in the input's order.
  Shape image;
  PixelMap opd_cm;
  PixelMap uncertainties_cm;
  /// The rms of what the fit leaves, over the fringes' amplitude.
  double residual;
  /// The mean along the middle row. It is negative if the OPD falls.
  double step_cm;
  /// The keys of `instrument` that the map takes the place of.
  std::vector<std::string> replaced_keys;
};

/// From the frames of a scan that show the fringes of a laser, whose wavenumber is `line`.
Result<OpdMap> estimate_opd_map(const Config& config, const OpenedFiles& files, double line,
                                const Monitor& monitor);

}  // namespace centerburst::characterize
