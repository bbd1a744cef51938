#pragma once

#include "pipeline/geometry.hpp"
#include "pipeline/memory_budget.hpp"
#include "pipeline/processor.hpp"

namespace centerburst {

/// What a plan is made for, where that changes its tiles.
enum class Use {
  arrays,
  /// Their cubes are pinned, and cross the bus to a GPU fastest in one tile.
  live_frames,
  /// The same, while another plan restores such frames. Its sources leave that one room.
  live_update,
  /// Boxes of a stored source as a person asks for them, with no scratch file.
  exploring,
};

/// How a chain's output is cut up among workers.
struct Tiling {
  /// Where packed blocks are unpacked to first, if tiles cannot follow them.
  enum class Unpack { no, to_memory, to_disk };

  Index workers;
  /// The extent of a tile of the output.
  Shape tile;
  /// Further workers, for which there are no tiles. They only check white noise.
  Index noise_workers = 0;
  Unpack unpack = Unpack::no;
  Index unpack_workers = 0;
  /// What the source's mapping may keep resident; 0 if that is not used.
  Index mapped_bytes = 0;
  /// What the workers and the mapping take of the budget.
  Index bytes = 0;
};

/// The smallest budget with which a chain can run on a stored source.
Index least_memory(const Storage& source, const Chain& chain, const Processor& processor);

/// For a stored source, within the budget, and for one of so many ranks that share it.
Tiling tile_stored(const Storage& source, const Geometry& geometry, const Chain& chain,
                   const Processor& processor, const MemoryBudget& budget, Index ranks, Use use);

/// For the output pixels up to `extent` of an array in host memory.
Tiling tile_resident(const Chain& chain, const Processor& processor, const Shape& extent, Use use);

/// The smallest extent of a tile at which its overlap with the next costs little: all ones unless
/// neighbours need some of the same pixels. It is halved until it `fits`.
Shape side_against_overlap(
    const Chain& chain, FunctionRef<bool(const Shape&)> fits = [](const Shape&) { return true; });

}  // namespace centerburst
