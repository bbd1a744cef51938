#include "pipeline/job/tiling.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/batch_buffer.hpp"

namespace centerburst {
namespace {

/// A tile of frames is one read for each frame; at this length the call costs less than the copy.
constexpr Index frame_run_bytes = 8 * kibibyte;

/// What a run takes of the budget.
struct Costs {
  Index shared;
  Index per_worker;
  Index per_pixel;

  [[nodiscard]] Index least(Index tile_pixels) const {
    return shared + per_worker + tile_pixels * per_pixel;
  }
};

struct Wish {
  Index workers;
  Index tile_pixels;
};

/// As many workers as fit with one granule each, then tiles as large as fit.
Tiling fit(const Shape& pixels, const Shape& granule, const Wish& wish, const Costs& costs,
           Index budget) {
  const Index room = budget - costs.shared;
  const Index workers = std::min({wish.workers, Grid(pixels, granule).size(),
                                  room / (costs.per_worker + volume(granule) * costs.per_pixel)});
  if (workers < 1) return {0, granule};
  const Index affordable = (room / workers - costs.per_worker) / costs.per_pixel;
  const Shape tile = grow_cell(pixels, granule, std::min(wish.tile_pixels, affordable));
  return {std::min(workers, Grid(pixels, tile).size()), tile};
}

Wish make_wish(const CubeInfo& cube, const Geometry& geometry, const Plan& plan,
               BackendKind backend, const Options& run) {
  const Index pixels = volume(geometry.pixel_shape);
  auto [workers, tile_pixels] = appetite(backend, run, plan.program(), pixels);
  // Workers inflate their own tiles.
  if (cube.blocks_are_packed) workers = std::max(workers, cpu_threads(run));
  const Index frame_pixels = geometry.interleave(geometry.pixel_shape);
  const Index run_pixels =
      std::min({frame_run_bytes / bytes_of(cube.type), frame_pixels, ceil_div(pixels, workers)});
  return {workers, run.find<Index>("tile_pixels").value_or(std::max(tile_pixels, run_pixels))};
}

}  // namespace

Index memory_budget(const Options& run) {
  return static_cast<Index>(std::min(run.get<double>("memory_mb"), 0x1p40) * mebibyte);
}

void require_memory(const Options& run, Index bytes, std::string_view purpose) {
  if (bytes <= memory_budget(run)) return;
  run.reject("memory_mb",
             fmt::format("is {:g}, and {} needs {} MB. Raise it to that or more.",
                         run.get<double>("memory_mb"), purpose, ceil_div(bytes, mebibyte)));
}

Tiling plan_tiling(const CubeReader& cube, const Geometry& geometry, const Plan& plan,
                   BackendKind backend, const Options& run) {
  const CubeInfo& info = cube.info();
  const Index budget = memory_budget(run);
  const bool validates = run.get<std::string>("validate") != "none";
  const auto [shared_bytes, runner_bytes] = footprint(backend, run, plan);
  const Costs costs{shared_bytes, runner_bytes + (validates ? plan.reference_bytes() : 0),
                    BatchBuffer::pixel_bytes(plan.program())};
  const Wish wish = make_wish(info, geometry, plan, backend, run);
  const Shape& pixels = geometry.pixel_shape;
  const Shape single(pixels.size(), 1);
  Tiling ignoring_blocks = fit(pixels, single, wish, costs, budget);

  // Tiles of whole blocks unpack each block once, if they fit and leave work for most workers.
  const Shape block = without_axis(info.block, geometry.opd_axis);
  Costs with_scratch = costs;
  with_scratch.per_worker += cube.scratch_bytes();
  Tiling by_blocks = fit(pixels, block, wish, with_scratch, budget);
  const Index largest_tile =
      run.find<Index>("tile_pixels")
          .value_or(info.blocks_are_packed ? volume(pixels) : 4 * wish.tile_pixels);
  const bool blocks_fit = by_blocks.workers > 0 && volume(block) <= largest_tile;
  if (blocks_fit && 4 * by_blocks.workers >= 3 * ignoring_blocks.workers) return by_blocks;

  const Index block_bytes = volume(info.block) * bytes_of(info.type);
  const Index unpacker_bytes = info.blocks_are_packed ? block_bytes + cube.scratch_bytes() : 0;
  require_memory(
      run, std::max(costs.least(1), unpacker_bytes),
      unpacker_bytes > costs.least(1) ? "unpacking one chunk of the input" : "one pixel");
  if (!info.blocks_are_packed) return ignoring_blocks;

  const Index cube_bytes = Grid(info.shape, info.block).size() * block_bytes;
  const bool in_memory = cube_bytes + std::max(costs.least(1), unpacker_bytes) <= budget / 2;
  const Index left = budget - (in_memory ? cube_bytes : 0);
  const Wish unpacked{appetite(backend, run, plan.program(), volume(pixels)).workers,
                      wish.tile_pixels};
  Tiling tiling = fit(pixels, single, unpacked, costs, left);
  tiling.unpack = in_memory ? Tiling::Unpack::to_memory : Tiling::Unpack::to_disk;
  tiling.unpack_workers = std::min(cpu_threads(run), left / unpacker_bytes);
  return tiling;
}

}  // namespace centerburst
