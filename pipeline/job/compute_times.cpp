#include "pipeline/job/compute_times.hpp"

namespace centerburst {
namespace {

/// The seconds on one thread, and the rows done in them.
std::pair<double, Index> time_cpu(const Stream& stream, const std::vector<std::byte>& rows) {
  const Program& program = stream.plan.program();
  const auto backend = make_backend(BackendKind::cpu, stream.run, stream.plan);
  const auto runner = backend->make_runner(1);
  const BatchBuffer buffer(*backend, program, 1);
  // A row may take a million passes, so the sample is cut short by time.
  constexpr double enough_seconds = 0.02;
  double seconds = 0;
  Index timed = 0;
  for (Index offset = 0; offset < std::ssize(rows) && seconds < enough_seconds;
       offset += program.input_bytes()) {
    Batch batch = buffer.batch(0, 1);
    batch.samples = &rows[offset];
    // A whole cube would find its window tables and its workspace warm.
    if (program.passes == 1) runner->run(batch);
    seconds += runner->run(batch).compute;
    ++timed;
  }
  return {seconds, timed};
}

}  // namespace

std::vector<ComputeTime> compare_compute_times(const Stream& stream, BackendKind backend,
                                               const StreamTally& tally) {
  const Index pixels = volume(stream.geometry.pixel_shape);
  // The GPU's kernels take turns, while the CPU's workers run side by side.
  const Index side_by_side = backend == BackendKind::cuda ? 1 : stream.tiling.workers;
  std::vector<ComputeTime> times{{backend,
                                  tally.seconds.runner.compute / static_cast<double>(side_by_side),
                                  pixels, side_by_side}};
  if (tally.validation.pixels == 0) return times;

  const Index threads = busy_cores(stream.run, pixels);
  const double pixels_per_thread = static_cast<double>(pixels) / static_cast<double>(threads);
  if (backend == BackendKind::cuda && !tally.sampled_rows.empty()) {
    const auto [seconds, timed] = time_cpu(stream, tally.sampled_rows);
    times.push_back({BackendKind::cpu, seconds / static_cast<double>(timed) * pixels_per_thread,
                     timed, threads});
  }
  // Validation runs each transform once, which says nothing of the reference's time for more.
  if (backend != BackendKind::reference && stream.plan.program().passes == 1) {
    const double each =
        tally.validation.reference_seconds / static_cast<double>(tally.validation.pixels);
    times.push_back(
        {BackendKind::reference, each * pixels_per_thread, tally.validation.pixels, threads});
  }
  return times;
}

}  // namespace centerburst
