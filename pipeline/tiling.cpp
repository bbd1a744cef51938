#include "pipeline/tiling.hpp"

#include <algorithm>
#include <numeric>

#include "core/limits.hpp"
#include "pipeline/tally.hpp"
#include "pipeline/tile_buffer.hpp"
#include "pipeline/validator.hpp"

namespace centerburst {
namespace {

/// A tile of frames is one read for each frame; at this length the call costs less than the copy.
constexpr Index frame_run_bytes = 8 * kibibyte;
/// The same from a mapping, where a run costs no call but starts on another page.
constexpr Index mapped_run_bytes = 1536;
/// Tiles grow beyond the processor's target, against overlap and short reads, up to this.
constexpr Index roomy_tile_bytes = 64 * mebibyte;

/// How many workers could check white noise while others restore tiles. A single job is too short
/// to gain by that.
Index useful_noise_workers(const Chain& chain, const Processor& processor) {
  const Index jobs = noise_jobs(chain.program);
  return validation_mode(processor.run()) != Validate::none && jobs > 1 ? jobs : 0;
}

/// What a run takes of the budget.
struct Costs {
  Costs(const Storage& source, const Chain& chain, const Processor& processor)
      : program(chain.program),
        own(processor.footprint(chain)),
        one_pixel(chain.output.pixels.size(), 1),
        noise_workers(useful_noise_workers(chain, processor)) {
    if (validation_mode(processor.run()) != Validate::none)
      own.executor_bytes += chain.reference_bytes();

    if (source.blocks_are_packed) {
      unpacker = volume(source.block) * source.format.bytes() + source.scratch_bytes;
    } else {
      own.executor_bytes += source.scratch_bytes;
    }
  }

  [[nodiscard]] Index worker(const Shape& tile) const {
    return own.executor_bytes + own.tile_bytes(tile) + TileBuffer::bytes(program, tile);
  }
  [[nodiscard]] Index least_to_restore() const { return own.shared_bytes + worker(one_pixel); }
  [[nodiscard]] Index least() const { return std::max(least_to_restore(), unpacker); }

  const Program& program;
  Footprint own;
  Shape one_pixel;
  Index noise_workers;
  /// For one thread that unpacks blocks.
  Index unpacker = 0;
};

/// As many workers as fit with one granule each, then tiles as large as fit.
Tiling fit(const Shape& pixels, const Shape& granule, const TileTarget& target, const Costs& costs,
           Index budget) {
  const Index room = budget - costs.own.shared_bytes;
  const Index workers =
      std::min({target.workers, Grid(pixels, granule).size(), room / costs.worker(granule)});
  if (workers < 1) return {0, granule};
  Shape tile = grow_cell(pixels, granule, target.tile_pixels);
  while (tile != granule && (costs.worker(tile) > room / workers ||
                             costs.program.most_pixels(0, tile) > limits::tile_inputs))
    tile = grow_cell(pixels, granule, volume(tile) * 7 / 8);
  const Index busy = std::min(workers, Grid(pixels, tile).size());
  const Index tile_bytes = busy * costs.worker(tile);
  const Index noise_workers = std::min({costs.noise_workers, target.workers - busy,
                                        (room - tile_bytes) / costs.worker(costs.one_pixel)});
  return {
      .workers = busy,
      .tile = tile,
      .noise_workers = noise_workers,
      .bytes = costs.own.shared_bytes + tile_bytes + noise_workers * costs.worker(costs.one_pixel)};
}

TileTarget target_for(const Storage& source, const Geometry& geometry, const Chain& chain,
                      const Processor& processor, Index ranks, Index run_bytes) {
  const Options& run = processor.run();
  auto [workers, tile_pixels] = processor.tile_target(chain);
  // Workers inflate their own tiles.
  if (source.blocks_are_packed) workers = std::max(workers, cpu_threads(run));
  const Shape& pixels = chain.output.pixels;
  // A format that stores frames and shows the OPD last tells so by its blocks.
  const Index in_a_frame = std::max(
      geometry.interleave(pixels),
      source.blocks_are_packed ? 1 : volume(without_axis(source.block, geometry.opd_axis)));
  Index run_pixels = std::min(run_bytes / source.format.bytes(), in_a_frame);
  if (const auto axis = geometry.frame_axis) {
    const Program& program = chain.program;
    run_pixels = std::min(
        side_against_overlap(chain)[*axis] * ceil_div(frame_run_bytes, program.input_bytes()),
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
Shape block_in_output(Shape block, const Chain& chain) {
  for (const Gather& gather : chain.program.gathers) {
    for (std::size_t axis = 0; axis < block.size(); ++axis)
      block[axis] /= std::gcd(block[axis], gather.axes[axis].step);
  }
  std::ranges::transform(block, chain.output.pixels, block.begin(), std::ranges::min);
  return block;
}

/// Tiles that overlap little, for all workers if that leaves them twice as long as the overlap.
Tiling fit_freely(const Chain& chain, const TileTarget& target, Index most_pixels,
                  const Costs& costs, Index budget) {
  const Index room = budget - costs.own.shared_bytes;
  const Shape side = side_against_overlap(chain, [&](const Shape& tile) {
    const Index inputs = chain.program.most_pixels(0, tile);
    const bool overlaps_much = 2 * inputs > 3 * volume(tile) * chain.program.inputs_per_pixel();
    return volume(tile) <= most_pixels && inputs <= limits::tile_inputs &&
           costs.worker(tile) <=
               (overlaps_much ? room : std::min(room / target.workers, roomy_tile_bytes));
  });
  return fit(chain.output.pixels, side, target, costs, budget);
}

/// The taps of a moving scene make tiles overlap, which costs more than leaving the cache.
Index pixels_against_taps(const Chain& chain, const Processor& processor) {
  const Program& program = chain.program;
  if (!program.has_motion()) return 1;
  const Footprint own = processor.footprint(chain);
  return volume(side_against_overlap(chain, [&](const Shape& tile) {
    return own.tile_bytes(tile) + TileBuffer::bytes(program, tile) <= roomy_tile_bytes / 2;
  }));
}

Tiling tile_for(const TileTarget& target, const Storage& source, const Geometry& geometry,
                const Chain& chain, const Processor& processor, const MemoryBudget& budget,
                Use use) {
  const Options& run = processor.run();

  const Costs costs(source, chain, processor);
  const Shape& pixels = chain.output.pixels;
  const Index most_pixels = run.find<Index>("tile_pixels").value_or(volume(pixels));
  Tiling ignoring_blocks = fit_freely(chain, target, most_pixels, costs, budget.left());

  // Tiles of whole blocks unpack each block once, if they fit and leave work for most workers.
  const Shape block = block_in_output(without_axis(source.block, geometry.opd_axis), chain);
  Costs with_scratch = costs;
  if (source.blocks_are_packed) with_scratch.own.executor_bytes += source.scratch_bytes;
  Tiling by_blocks = fit(pixels, block, target, with_scratch, budget.left());
  const Index largest_tile =
      run.find<Index>("tile_pixels")
          .value_or(source.blocks_are_packed ? volume(pixels) : 4 * target.tile_pixels);
  const bool blocks_fit = by_blocks.workers > 0 && volume(block) <= largest_tile &&
                          volume(side_against_overlap(chain)) == 1;
  if (blocks_fit && 4 * by_blocks.workers >= 3 * ignoring_blocks.workers) return by_blocks;

  budget.require(costs.least(), costs.unpacker > costs.least_to_restore()
                                    ? "unpacking one chunk of the input"
                                    : "one pixel");
  if (!source.blocks_are_packed) return ignoring_blocks;
  if (use == Use::exploring) {
    // Each tile unpacks all blocks that it touches, so the tiles are as few as can be.
    budget.require(with_scratch.least_to_restore(), "unpacking one chunk of the input");
    return fit_freely(chain, {target.workers, ceil_div(volume(pixels), target.workers)},
                      most_pixels, with_scratch, budget.left());
  }

  const Index cube_bytes =
      Grid(source.shape, source.block).size() * volume(source.block) * source.format.bytes();
  const bool in_memory = cube_bytes + costs.least() <= budget.left() / 2;
  const Index left = budget.left() - (in_memory ? cube_bytes : 0);
  Tiling tiling = fit_freely(chain, {processor.tile_target(chain).workers, target.tile_pixels},
                             most_pixels, costs, left);
  tiling.unpack = in_memory ? Tiling::Unpack::to_memory : Tiling::Unpack::to_disk;
  tiling.unpack_workers = std::min(cpu_threads(run), left / costs.unpacker);
  return tiling;
}

}  // namespace

Index least_memory(const Storage& source, const Chain& chain, const Processor& processor) {
  return Costs(source, chain, processor).least();
}

Tiling tile_stored(const Storage& source, const Geometry& geometry, const Chain& chain,
                   const Processor& processor, const MemoryBudget& budget, Index ranks, Use use) {
  const auto tile_with = [&](Index run_bytes) {
    const TileTarget target = target_for(source, geometry, chain, processor, ranks, run_bytes);
    return tile_for(target, source, geometry, chain, processor, budget, use);
  };
  const Tiling unmapped = tile_with(frame_run_bytes);
  // Each rank would fault in every page for its own few runs.
  if (!source.mapping || ranks > 1) return unmapped;

  // Long runs make tiles that fall out of the cache, and whose buffers are slow to fault in.
  Tiling mapped = tile_with(mapped_run_bytes);
  if (volume(mapped.tile) >= volume(unmapped.tile)) return unmapped;
  // The tiles under way lie side by side in each frame, and may reach into one more granule.
  const auto [granule_bytes, whole_bytes] = *source.mapping;
  const Index abreast =
      mapped.workers * chain.program.most_pixels(0, mapped.tile) * source.format.bytes();
  const Index under_way = chain.program.samples * (abreast + granule_bytes);
  // With less room than this, pages would be given back before all tiles have had them.
  const Index least = std::min(2 * under_way, whole_bytes);
  mapped.mapped_bytes = std::min({3 * under_way, whole_bytes, budget.left() - mapped.bytes});
  mapped.bytes += mapped.mapped_bytes;
  return mapped.mapped_bytes >= least ? mapped : unmapped;
}

Tiling tile_resident(const Chain& chain, const Processor& processor, const Shape& extent, Use use) {
  const auto [all_workers, file_tile] = processor.tile_target(chain);
  const bool makes_room = use == Use::live_update && chain.makes_table;
  const Index workers = makes_room ? ceil_div(all_workers, 4) : all_workers;
  const auto wanted_on_gpu = [&, usual = file_tile] {
    // While a buffer is being pinned, all other work for the GPU waits.
    if (makes_room) return usual;
    // The bus pauses less often between larger tiles.
    return use == Use::arrays || chain.makes_table ? 4 * usual : limits::tile_inputs;
  };
  const Index wanted = processor.kind() == BackendKind::cuda
                           ? wanted_on_gpu()
                           : std::min(std::max(file_tile, pixels_against_taps(chain, processor)),
                                      ceil_div(volume(extent), workers));
  const Index pixels = processor.run().find<Index>("tile_pixels").value_or(wanted);
  Shape side =
      side_against_overlap(chain, [&](const Shape& tile) { return volume(tile) <= pixels; });
  std::ranges::transform(side, extent, side.begin(), std::ranges::min);
  const Shape tile = grow_cell(extent, side, pixels);
  const Index busy = std::min(workers, Grid(extent, tile).size());
  return {busy, tile, std::min(useful_noise_workers(chain, processor), workers - busy)};
}

Shape side_against_overlap(const Chain& chain, FunctionRef<bool(const Shape&)> fits) {
  constexpr Index overlaps_per_side = 8;
  Shape side(chain.output.pixels.size(), 1);
  for (const Gather& gather : chain.program.gathers) {
    for (std::size_t axis = 0; axis < side.size(); ++axis)
      side[axis] = std::max(side[axis],
                            overlaps_per_side * (gather.axes[axis].count - gather.axes[axis].step));
  }
  std::ranges::transform(side, chain.output.pixels, side.begin(), std::ranges::min);
  while (volume(side) > 1 && !fits(side)) {
    // Of the axes, the one whose halving adds the least to the input for each pixel.
    const auto halved = [&](Index axis) {
      return with_axis(without_axis(side, axis), axis, ceil_div(side[axis], 2));
    };
    std::vector<std::pair<double, Index>> costs;
    for (Index axis = 0; axis < std::ssize(side); ++axis) {
      if (side[axis] > 1)
        costs.emplace_back(static_cast<double>(chain.program.most_pixels(0, halved(axis))) /
                               static_cast<double>(volume(halved(axis))),
                           axis);
    }
    side = halved(std::ranges::min(costs).second);
  }
  return side;
}

}  // namespace centerburst
