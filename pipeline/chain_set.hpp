#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "pipeline/chain.hpp"
#include "pipeline/config/config.hpp"
#include "pipeline/geometry.hpp"
#include "pipeline/source_catalog.hpp"

namespace centerburst {

/// How a table is made: in one of three ways. A table that a chain makes is followed by that of
/// its flags.
struct TableOrigin {
  TableLayout layout;
  /// From a source of interferograms.
  std::optional<Chain> chain = {};
  /// From a source's values as they are. It has the input's rank.
  std::shared_ptr<const Source> map = {};
  /// From each pixel's position.
  std::function<double(const Shape&)> computed = {};
};

/// A config's stages, bound to an input: a chain for each result, and one for each source that has
/// to pass the same stages. Every error in the config, and every source that does not fit, has
/// surfaced once it exists.
struct ChainSet {
  ChainSet(const Config& config, const ArrayInfo& input, const SourceCatalog& sources,
           Constants<double> measured_offsets = {});

  Geometry geometry;
  /// By their numbers. Each needs only earlier ones.
  std::deque<TableOrigin> tables;
  /// The spectra, and then on request the noise and the phase.
  std::deque<Chain> results;
  /// If this is set, the chains only stand in for those with the measured offsets, and must not
  /// run.
  std::optional<MotionRequest> pending_motion;
  /// The memory that the stages' own tables take.
  Index reserved_bytes = 0;
};

/// Ample memory for the stages' tables and one pixel, for advice before those can be counted.
Index memory_allowance(const Config& config, const Geometry& geometry);

}  // namespace centerburst
