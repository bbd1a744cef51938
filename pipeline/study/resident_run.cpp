#include "pipeline/study/resident_run.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "pipeline/overlap.hpp"

namespace centerburst {

Shape resident_tile(BackendKind kind, const Options& run, const Plan& plan, const Shape& extent) {
  const auto [workers, file_tile] = appetite(kind, run, plan);
  // The memory is pinned anyway, and the bus pauses less often between larger tiles.
  const Index wanted = kind == BackendKind::cuda
                           ? 4 * file_tile
                           : std::min(file_tile, ceil_div(volume(extent), workers));
  const Index pixels = run.find<Index>("tile_pixels").value_or(wanted);
  Shape side =
      side_against_overlap(plan, [&](const Shape& tile) { return volume(tile) <= pixels; });
  std::ranges::transform(side, extent, side.begin(), std::ranges::min);
  return grow_cell(extent, side, pixels);
}

ResidentTiles::ResidentTiles(BackendKind kind, const Backend& backend, const Options& run,
                             const Plan& plan, const ResidentCube& cube, const Shape& extent)
    : grid_(extent, resident_tile(kind, run, plan, extent)),
      workers_(std::min(appetite(kind, run, plan).workers, grid_.size())) {
  const Program& program = plan.program;
  Index bytes = 0;
  for (Index tile = 0; tile < grid_.size(); ++tile)
    bytes += BatchBuffer::bytes(program, grid_[tile].extent);
  memory_ = backend.allocate(bytes);

  const Stopwatch watch;
  const Box stored = cube.geometry.samples_of(program.region(0, Box::whole(cube.extent)));
  std::byte* next = memory_.get();
  for (Index tile = 0; tile < grid_.size(); ++tile) {
    const Box inputs = program.region(0, grid_[tile]);
    BatchBuffer& buffer = buffers_.emplace_back(next, program, grid_[tile].extent);
    buffer.prepare(grid_[tile], cube.geometry.interleave(inputs.extent), cube.read_table);
    copy_overlap(stored, cube.samples.data(), cube.geometry.samples_of(inputs), buffer.samples(),
                 program.format.bytes());
    next += BatchBuffer::bytes(program, grid_[tile].extent);
  }
  filling_seconds_ = watch.seconds();
}

std::pair<const Batch&, Index> ResidentTiles::find(const Shape& position) const {
  Index tile = 0;
  grid_.for_each_touched(Box::at(position), [&](Index number) { tile = number; });
  return {(*this)[tile], grid_[tile].offset_of(position)};
}

ResidentRun::ResidentRun(const Backend& backend, const ResidentTiles& tiles)
    : tiles_(tiles), runners_(tiles.workers()) {
  for (auto& runner : runners_) runner = backend.make_runner(tiles.grid().cell());
}

RunnerSeconds ResidentRun::run(Index workers) {
  std::vector<RunnerSeconds> seconds(workers);
  run_workers(workers, tiles_.grid().size(), [&](Index worker, WorkQueue& queue) {
    while (const auto tile = queue.next()) seconds[worker] += runners_[worker]->run(tiles_[*tile]);
  });
  RunnerSeconds total;
  for (const RunnerSeconds& own : seconds) total += own;
  return total;
}

}  // namespace centerburst
