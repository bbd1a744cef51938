#pragma once

#include "pipeline/backends.hpp"
#include "pipeline/job/geometry.hpp"

namespace centerburst {

/// How a cube is cut up so that the run stays within `run.memory_mb`.
struct Tiling {
  /// Where packed blocks are unpacked to first, if tiles cannot follow them.
  enum class Unpack { no, to_memory, to_disk };

  Index workers;
  /// The extent of a tile along the pixel axes.
  Shape tile;
  Unpack unpack = Unpack::no;
  Index unpack_workers = 0;
};

/// `run.memory_mb` in bytes.
Index memory_budget(const Options& run);

/// Refuses a budget that cannot hold what `purpose` needs.
void require_memory(const Options& run, Index bytes, std::string_view purpose);

Tiling plan_tiling(const CubeReader& cube, const Geometry& geometry, const Plan& plan,
                   BackendKind backend, const Options& run);

}  // namespace centerburst
