#pragma once

#include "pipeline/backends.hpp"
#include "pipeline/geometry.hpp"

namespace centerburst {

/// One plan's way through arrays in memory, with its backend and its tables. Threads may share it.
struct Pass {
  const CubePlan& plan;
  const Geometry& geometry;
  /// Of the input, which repeats along every axis as far as the plan needs.
  Shape stored;
  std::unique_ptr<Backend> backend;
  std::vector<TablePart> tables;

  /// The pixels that have a ZPD, with all their sweeps.
  [[nodiscard]] Box all_zpds() const { return plan.own_zpds(Box::whole(plan.output.pixels)); }
};

/// Where a pass's results go. The last two may be null.
struct Targets {
  float* values;
  std::int32_t* zpd;
  std::uint32_t* flags;
};

}  // namespace centerburst
