#include "pipeline/study/resident_run.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "core/stopwatch.hpp"

namespace centerburst {

ResidentTiles::ResidentTiles(BackendKind kind, const Backend& backend, const Options& run,
                             const CubePlan& plan, const ResidentCube& cube, const Shape& extent)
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
