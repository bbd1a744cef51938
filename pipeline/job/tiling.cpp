#include "pipeline/job/tiling.hpp"

#include <algorithm>
#include <numeric>

#include "core/limits.hpp"
#include "pipeline/batch_buffer.hpp"
#include "pipeline/overlap.hpp"

namespace centerburst {
namespace {

/// A tile of frames is one read for each frame; at this length the call costs less than the copy.
constexpr Index frame_run_bytes = 8 * kibibyte;
/// Tiles grow beyond a backend's appetite, against overlap and short reads, up to this.
constexpr Index roomy_tile_bytes = 64 * mebibyte;

/// What a run takes of the budget.
struct Costs {
  Costs(const CubeReader& cube, const CubePlan& plan, BackendKind backend, const Options& run)
      : program(plan.program),
        own(footprint(backend, run, plan)),
        one_pixel(plan.output.pixels.size(), 1) {
    if (run.get<std::string>("validate") != "none") own.runner_bytes += plan.reference_bytes();
    const CubeInfo& info = cube.info();
    if (info.blocks_are_packed) {
      unpacker = volume(info.block) * info.format.bytes() + cube.scratch_bytes();
    } else {
      own.runner_bytes += cube.scratch_bytes();
    }
  }

  [[nodiscard]] Index worker(const Shape& tile) const {
    return own.runner_bytes + own.tile_bytes(tile) + BatchBuffer::bytes(program, tile);
  }
  [[nodiscard]] Index least_to_restore() const { return own.shared_bytes + worker(one_pixel); }
  [[nodiscard]] Index least() const { return std::max(least_to_restore(), unpacker); }

  const Program& program;
  Footprint own;
  Shape one_pixel;
  /// For one thread that unpacks blocks.
  Index unpacker = 0;
};

/// As many workers as fit with one granule each, then tiles as large as fit.
Tiling fit(const Shape& pixels, const Shape& granule, const Appetite& wish, const Costs& costs,
           Index budget) {
  const Index room = budget - costs.own.shared_bytes;
  const Index workers =
      std::min({wish.workers, Grid(pixels, granule).size(), room / costs.worker(granule)});
  if (workers < 1) return {0, granule};
  Shape tile = grow_cell(pixels, granule, wish.tile_pixels);
  while (tile != granule && (costs.worker(tile) > room / workers ||
                             costs.program.most_pixels(0, tile) > limits::tile_inputs))
    tile = grow_cell(pixels, granule, volume(tile) * 7 / 8);
  const Index busy = std::min(workers, Grid(pixels, tile).size());
  return {
      .workers = busy, .tile = tile, .bytes = costs.own.shared_bytes + busy * costs.worker(tile)};
}

Appetite make_wish(const CubeInfo& cube, const Geometry& geometry, const CubePlan& plan,
                   BackendKind backend, const Options& run, Index ranks) {
  auto [workers, tile_pixels] = appetite(backend, run, plan);
  // Workers inflate their own tiles.
  if (cube.blocks_are_packed) workers = std::max(workers, cpu_threads(run));
  const Shape& pixels = plan.output.pixels;
  // A format that stores frames and shows the OPD last tells so by its blocks.
  const Index in_a_frame =
      std::max(geometry.interleave(pixels),
               cube.blocks_are_packed ? 1 : volume(without_axis(cube.block, geometry.opd_axis)));
  Index run_pixels = std::min(frame_run_bytes / cube.format.bytes(), in_a_frame);
  if (const auto axis = geometry.frame_axis) {
    const Program& program = plan.program;
    run_pixels = std::min(
        side_against_overlap(plan)[*axis] * ceil_div(frame_run_bytes, program.input_bytes()),
        roomy_tile_bytes / (program.input_bytes() + program.output_bytes()));
  }
  run_pixels = std::min(run_pixels, ceil_div(volume(pixels), workers));
  // Each rank has its tiles from the start, so only many of them come out even.
  const Index share = ranks > 1 ? ceil_div(volume(pixels), 16 * ranks) : volume(pixels);
  return {
      workers,
      run.find<Index>("tile_pixels").value_or(std::min(std::max(tile_pixels, run_pixels), share))};
}

/// The smallest box of the output that is made of whole blocks of the input.
Shape block_in_output(Shape block, const CubePlan& plan) {
  for (const Gather& gather : plan.program.gathers) {
    for (std::size_t axis = 0; axis < block.size(); ++axis)
      block[axis] /= std::gcd(block[axis], gather.axes[axis].step);
  }
  std::ranges::transform(block, plan.output.pixels, block.begin(), std::ranges::min);
  return block;
}

/// Tiles that overlap little, for all workers if that leaves them twice as long as the overlap.
Tiling fit_freely(const CubePlan& plan, const Appetite& wish, Index most_pixels, const Costs& costs,
                  Index budget) {
  const Index room = budget - costs.own.shared_bytes;
  const Shape side = side_against_overlap(plan, [&](const Shape& tile) {
    const Index inputs = plan.program.most_pixels(0, tile);
    const bool overlaps_much = 2 * inputs > 3 * volume(tile) * plan.program.inputs_per_pixel();
    return volume(tile) <= most_pixels && inputs <= limits::tile_inputs &&
           costs.worker(tile) <=
               (overlaps_much ? room : std::min(room / wish.workers, roomy_tile_bytes));
  });
  return fit(plan.output.pixels, side, wish, costs, budget);
}

}  // namespace

Index least_memory(const CubeReader& cube, const CubePlan& plan, BackendKind backend,
                   const Options& run) {
  return Costs(cube, plan, backend, run).least();
}

Tiling plan_tiling(const CubeReader& cube, const Geometry& geometry, const CubePlan& plan,
                   BackendKind backend, const Options& run, const MemoryBudget& budget,
                   Index ranks) {
  const CubeInfo& info = cube.info();
  const Costs costs(cube, plan, backend, run);
  const Appetite wish = make_wish(info, geometry, plan, backend, run, ranks);
  const Shape& pixels = plan.output.pixels;
  const Index most_pixels = run.find<Index>("tile_pixels").value_or(volume(pixels));
  Tiling ignoring_blocks = fit_freely(plan, wish, most_pixels, costs, budget.left());

  // Tiles of whole blocks unpack each block once, if they fit and leave work for most workers.
  const Shape block = block_in_output(without_axis(info.block, geometry.opd_axis), plan);
  Costs with_scratch = costs;
  if (info.blocks_are_packed) with_scratch.own.runner_bytes += cube.scratch_bytes();
  Tiling by_blocks = fit(pixels, block, wish, with_scratch, budget.left());
  const Index largest_tile =
      run.find<Index>("tile_pixels")
          .value_or(info.blocks_are_packed ? volume(pixels) : 4 * wish.tile_pixels);
  const bool blocks_fit = by_blocks.workers > 0 && volume(block) <= largest_tile &&
                          volume(side_against_overlap(plan)) == 1;
  if (blocks_fit && 4 * by_blocks.workers >= 3 * ignoring_blocks.workers) return by_blocks;

  budget.require(costs.least(), costs.unpacker > costs.least_to_restore()
                                    ? "unpacking one chunk of the input"
                                    : "one pixel");
  if (!info.blocks_are_packed) return ignoring_blocks;

  const Index cube_bytes =
      Grid(info.shape, info.block).size() * volume(info.block) * info.format.bytes();
  const bool in_memory = cube_bytes + costs.least() <= budget.left() / 2;
  const Index left = budget.left() - (in_memory ? cube_bytes : 0);
  Tiling tiling = fit_freely(plan, {appetite(backend, run, plan).workers, wish.tile_pixels},
                             most_pixels, costs, left);
  tiling.unpack = in_memory ? Tiling::Unpack::to_memory : Tiling::Unpack::to_disk;
  tiling.unpack_workers = std::min(cpu_threads(run), left / costs.unpacker);
  return tiling;
}

Shape chunk_within(Shape tile, const Shape& pixels, Index pixel_bytes) {
  constexpr Index chunk_bytes = 256 * kibibyte;
  Index room = chunk_bytes / pixel_bytes;
  for (Index axis = std::ssize(tile) - 1; axis >= 0; --axis) {
    Index length = std::clamp<Index>(room, 1, tile[axis]);
    while (tile[axis] < pixels[axis] && tile[axis] % length != 0) --length;
    tile[axis] = length;
    room /= length;
  }
  return tile;
}

}  // namespace centerburst
