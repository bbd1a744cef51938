#pragma once

#include <map>

#include "pipeline/config/config.hpp"
#include "pipeline/geometry.hpp"
#include "pipeline/source_catalog.hpp"
#include "stages/paths.hpp"

namespace centerburst {

/// What `instrument.opd_positions` or `instrument.laser_signal` says, and the sources' keys of the
/// same name. Empty if the steps are even.
struct PathSet {
  std::shared_ptr<const Paths> of_input;
  /// By the titles of those that have their own.
  std::map<std::string, std::shared_ptr<const Paths>> of_sources;
  /// The memory that they keep.
  Index bytes = 0;
  /// As in ChainSet.
  std::map<std::string, SourceFit> fits = {};
};

PathSet read_paths(const Config& config, const Geometry& geometry, const SourceCatalog& sources);

}  // namespace centerburst
