#pragma once

#include <functional>
#include <optional>

#include "pipeline/config/config.hpp"
#include "pipeline/cube_plan.hpp"
#include "pipeline/source_catalog.hpp"

namespace centerburst {

/// The array that a plan or a map reads.
struct Feed {
  /// Empty for the input.
  std::optional<Options> source;
  /// As stored, but with the input's rank.
  Shape stored;
  /// What it is repeated to.
  Shape shape;
};

/// How a table is made: by a plan from its feed, from the feed's values as they are, or from
/// `computed`. Spectra are followed by the table of their flags, which has none of these.
struct TablePlan {
  TableLayout layout;
  Feed feed = {};
  std::optional<CubePlan> plan = {};
  std::function<double(const Shape&)> computed = {};
};

/// All that a config asks to be computed from a cube. Immutable; every error in the config, and
/// every source that does not fit, has surfaced once it exists.
struct JobPlan {
  /// `sources` may be null if the config has none.
  JobPlan(const Config& config, const ArrayInfo& input, const SourceCatalog* sources = nullptr,
          Constants<double> measured_offsets = {});

  Geometry geometry;
  /// By their numbers. Each needs only earlier ones.
  std::vector<TablePlan> tables;
  CubePlan spectra;
  std::optional<CubePlan> noise;
  std::optional<CubePlan> phase;
  Feed phase_feed;
  /// If this is set, the plan only stands in for that with the measured offsets, and must not run.
  std::optional<Registration> pending;
  /// The memory that the stages' own tables take.
  Index reserved_bytes = 0;
};

}  // namespace centerburst
