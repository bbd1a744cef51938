#include "pipeline/job/task.hpp"

#include "core/stopwatch.hpp"
#include "datasets/unpacked_cube.hpp"

namespace centerburst {

Task::Task(const OpenedInput& input, const CubePlan& plan, const Feed& feed, BackendKind backend,
           std::string subject)
    : geometry_(input.plan.geometry),
      run_(input.config.run),
      plan_(plan),
      cube_(input.cubes.open(feed)),
      backend_kind_(backend),
      subject_(std::move(subject)) {}

Index Task::least_bytes() const { return least_memory(*cube_, plan_, backend_kind_, run_); }

void Task::fit_into(const MemoryBudget& budget) {
  tiling_ = plan_tiling(*cube_, geometry_, plan_, backend_kind_, run_, budget);
}

void Task::warm_up() {
  if (starting_.valid()) return;
  // The other backends' tables wait for the unpacking's memory.
  starting_ =
      std::async(backend_kind_ == BackendKind::cuda ? std::launch::async : std::launch::deferred,
                 [this] { return make_backend(backend_kind_, run_, plan_); });
}

StreamTally Task::run(const Workplace& workplace, std::function<void(const Batch&)> write) {
  warm_up();
  Stopwatch step;
  const auto unpacked = tiling_.unpack == Tiling::Unpack::no
                            ? nullptr
                            : unpack(*cube_, tiling_.unpack == Tiling::Unpack::to_disk,
                                     tiling_.unpack_workers, workplace);
  const double unpack_seconds = unpacked ? step.lap() : 0;
  const auto backend = starting_.get();
  backend_description_ = backend->description();
  const double start_seconds = step.lap();

  StreamTally tally =
      stream_tiles({unpacked ? *unpacked : *cube_, geometry_, plan_, *backend, tiling_, run_,
                    backend_kind_, workplace.read_table, std::move(write), subject_},
                   workplace.monitor);
  tally.seconds.unpack = unpack_seconds;
  tally.seconds.setup += start_seconds;
  return tally;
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
