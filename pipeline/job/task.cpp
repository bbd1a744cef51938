#include "pipeline/job/task.hpp"

#include "core/stopwatch.hpp"
#include "datasets/unpacked_cube.hpp"

namespace centerburst {
namespace {

/// Halves the tiles and the workers. Returns false if neither can be.
bool shrink(Crew& crew, const Shape& pixels, const Shape& granule, const Ranks& ranks) {
  Tiling& tiling = crew.tiling;
  const Shape smaller = grow_cell(pixels, granule, volume(tiling.tile) / 2);
  const bool can_shrink = volume(smaller) < volume(tiling.tile) ||
                          std::ranges::max(ranks.exchange_values(tiling.workers)) > 1;
  if (volume(smaller) < volume(tiling.tile)) tiling.tile = smaller;
  tiling.workers = ceil_div(tiling.workers, 2);
  crew.workspaces.clear();
  return can_shrink;
}

}  // namespace

Task::Task(const Setting& setting, const CubePlan& plan, Feed feed, std::string subject)
    : setting_(setting), plan_(plan), feed_(std::move(feed)), subject_(std::move(subject)) {}

Index Task::least_bytes() const {
  return least_memory(*setting_.input.cubes.open(feed_), plan_, setting_.backend, setting_.run);
}

void Task::fit_into(const MemoryBudget& budget) {
  tiling_ = plan_tiling(*setting_.input.cubes.open(feed_), setting_.input.plan.geometry, plan_,
                        setting_.backend, setting_.run, budget, setting_.ranks);
}

void Task::warm_up() {
  if (backend_.valid()) return;
  // The other backends' tables wait for the unpacking's memory.
  backend_ = std::async(
      setting_.backend == BackendKind::cuda ? std::launch::async : std::launch::deferred, [this] {
        enter_backend(setting_.backend, setting_.run);
        return make_backend(setting_.backend, setting_.run, plan_);
      });
}

StreamTally Task::run(const Workplace& workplace, Crew& crew,
                      const std::function<void(const Batch&)>& write, const Sharing& sharing,
                      const std::optional<Shape>& granule) const {
  Stopwatch step;
  const auto cube = workplace.cubes.open(feed_);
  const auto unpacked = tiling_.unpack == Tiling::Unpack::no
                            ? nullptr
                            : unpack(*cube, tiling_.unpack == Tiling::Unpack::to_disk,
                                     tiling_.unpack_workers, workplace);
  const double unpack_seconds = unpacked ? step.lap() : 0;
  // A copy, since one future serves one thread.
  const Stream stream{unpacked ? *unpacked : *cube,
                      setting_.input.plan.geometry,
                      plan_,
                      *std::shared_future(backend_).get(),
                      setting_.run,
                      setting_.backend,
                      workplace.read_table,
                      write,
                      subject_,
                      setting_.files,
                      sharing};
  const double start_seconds = step.lap();

  // The ranks need one grid, and the smallest tile fits all their budgets.
  crew.tiling.tile = std::ranges::min(sharing.ranks.exchange_values(crew.tiling.tile), {}, volume);
  for (;;) {
    try {
      StreamTally tally = stream_tiles(stream, crew, workplace.monitor);
      tally.sums.seconds.unpack = unpack_seconds;
      tally.sums.seconds.setup += start_seconds;
      return tally;
    } catch (const DeviceMemoryError&) {
      const Shape& pixels = plan_.output.pixels;
      if (!shrink(crew, pixels, granule.value_or(Shape(pixels.size(), 1)), sharing.ranks)) throw;
    }
  }
}

std::unique_ptr<CubeReader> unpack(const CubeReader& cube, bool to_disk, Index workers,
                                   const Workplace& workplace) {
  const Index samples = volume(cube.info().shape);
  if (to_disk)
    require_free_space(workplace.folder, samples * cube.info().format.bytes(),
                       "unpacking the input in " + workplace.folder.string());
  Progress progress(workplace.monitor, "unpacking", samples);
  return unpack_cube(cube, to_disk ? File::scratch_in(workplace.folder) : File::scratch_in_memory(),
                     workers, [&](Index done) { progress.advance(done); });
}

}  // namespace centerburst
