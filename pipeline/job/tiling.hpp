#pragma once

#include "datasets/cube.hpp"
#include "pipeline/backends.hpp"
#include "pipeline/geometry.hpp"
#include "pipeline/memory_budget.hpp"

namespace centerburst {

/// How a cube is cut up so that the run stays within `run.memory_mb`.
struct Tiling {
  /// Where packed blocks are unpacked to first, if tiles cannot follow them.
  enum class Unpack { no, to_memory, to_disk };

  Index workers;
  /// The extent of a tile of the output.
  Shape tile;
  Unpack unpack = Unpack::no;
  Index unpack_workers = 0;
  /// What the workers take of the budget.
  Index bytes = 0;
};

/// The smallest budget with which the plan can run.
Index least_memory(const CubeReader& cube, const CubePlan& plan, BackendKind backend,
                   const Options& run);

/// For one of so many ranks that share the cube.
Tiling plan_tiling(const CubeReader& cube, const Geometry& geometry, const CubePlan& plan,
                   BackendKind backend, const Options& run, const MemoryBudget& budget,
                   Index ranks);

/// A part of a tile that is a good chunk of a compressed output. It divides every tile.
Shape chunk_within(Shape tile, const Shape& pixels, Index pixel_bytes);

}  // namespace centerburst
