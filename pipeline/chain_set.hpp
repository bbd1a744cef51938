#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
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
  /// If set, the table has these flags where the map is not 0.
  std::uint32_t flags_of_map = 0;

  [[nodiscard]] bool holds_flags_of_source() const { return !chain && !map && !computed; }
};

/// The input, or a source of interferograms.
struct SweepArray {
  /// Null for the input.
  const Options* source = nullptr;
  survey::Tasks tasks = {};
  /// Gives the spectra of the sample, if anything is to be decided about its sweeps.
  std::optional<Chain> survey = {};
};

/// The pixels of all surveys. They are fixed by the shapes alone, so that neither tiles nor ranks
/// can change a verdict.
struct SurveySample {
  /// Each has the length 1 along the sweep axis.
  std::vector<Box> boxes;
  survey::Scan scan;
};

/// One or two arrays, of which so much counts in a view or a background.
struct ViewMix {
  std::vector<std::pair<Index, double>> shares;
  /// Whether its table is the mean of all its sweeps.
  bool is_averaged = false;
};

/// A config's stages, bound to an input: a chain for each result, and one for each source that has
/// to pass the same stages. Every error in the config, and every source that does not fit, has
/// surfaced once it exists.
struct ChainSet {
  ChainSet(const Config& config, const ArrayInfo& input, const SourceCatalog& sources,
           std::shared_ptr<const Motion> measured_motion = {});

  Geometry geometry;
  /// By their numbers. Each needs only earlier ones.
  std::deque<TableOrigin> tables;
  /// The spectra, and then on request the noise, the phase and the uncertainty.
  std::deque<Chain> results;
  /// The input comes first.
  std::deque<SweepArray> arrays{1};
  SurveySample sample;
  /// By their ViewRole.
  std::array<ViewMix, 2> views;
  /// If this is set, the chains only stand in for those with the measured offsets, and must not
  /// run.
  std::optional<MotionRequest> pending_motion;
  /// By the titles of the sources that have an axis for each of the input's.
  std::map<std::string, SourceFit> fits;
  /// The memory that the stages' own tables take.
  Index reserved_bytes = 0;
};

/// Ample memory for the stages' tables and one pixel, for advice before those can be counted.
Index memory_allowance(const Config& config, const Geometry& geometry);

}  // namespace centerburst
