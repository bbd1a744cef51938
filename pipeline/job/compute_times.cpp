#include "pipeline/job/compute_times.hpp"

#include "core/stopwatch.hpp"

namespace centerburst {
namespace {

/// Runs `program` on the first pixels of the batch, one by one.
CpuTrial time_pixels(const Stream& stream, const Program& program, const Batch& batch) {
  const Geometry& geometry = stream.geometry;
  const Shape one_pixel(batch.tile.extent.size(), 1);
  const auto backend = make_fast_backend(BackendKind::cpu, stream.run, program);
  const auto runner = backend->make_runner(one_pixel);
  BatchBuffer buffer(*backend, program, one_pixel);
  const Box loaded = geometry.samples_of(program.region(0, batch.tile));
  // A pixel may take a million passes, so the trial is cut short by time.
  constexpr double enough_seconds = 0.02;
  constexpr Index enough_pixels = 256;
  CpuTrial trial;
  for (const Stopwatch watch;
       trial.pixels < std::min(batch.pixels(), enough_pixels) && watch.seconds() < enough_seconds;
       ++trial.pixels) {
    const Box pixel = Box::at(batch.tile.point_at(trial.pixels));
    const Box inputs = program.region(0, pixel);
    buffer.prepare(pixel, geometry.interleave(inputs.extent), stream.read_table);
    copy_overlap(loaded, batch.samples, geometry.samples_of(inputs), buffer.samples(),
                 program.format.bytes());
    // A whole cube would find its window tables and its workspace warm.
    if (program.passes == 1) runner->run(buffer.batch());
    trial.seconds += runner->run(buffer.batch()).compute;
  }
  return trial;
}

}  // namespace

CpuTrial try_on_cpu(const Stream& stream, const Batch& batch) {
  const Program& program = stream.plan.program;
  // In a tile, the pixels share the neighbours that each has to itself in the trial.
  const auto share = [&](Index level) {
    const Index alone = program.most_pixels(level, Shape(batch.tile.extent.size(), 1));
    return std::min(static_cast<double>(program.inputs_per_pixel()) / static_cast<double>(alone),
                    1.0);
  };
  CpuTrial whole = time_pixels(stream, program, batch);
  if (!program.has_motion()) return {share(0) * whole.seconds, whole.pixels};
  // Only the detector's stages work on all the frames that a pixel comes from.
  Program later = program;
  later.ops.erase(later.ops.begin(), later.ops.begin() + program.motion_op());
  const CpuTrial rest = time_pixels(stream, later, batch);
  const double own =
      rest.seconds / static_cast<double>(rest.pixels) * static_cast<double>(whole.pixels);
  return {share(1) * own + share(0) * std::max(whole.seconds - own, 0.0), whole.pixels};
}

std::vector<ComputeTime> compare_compute_times(const Task& task, const Options& run,
                                               const StreamTally::Sums& tally, Index ranks) {
  const BackendKind backend = task.backend_kind();
  const Index pixels = volume(task.plan().output.pixels);
  // The GPU's kernels take turns, while the CPU's workers run side by side.
  const Index workers = tally.workers;
  const Index done = pixels - tally.earlier_pixels;
  if (done == 0) return {};
  const double mean =
      tally.seconds.runner.compute * static_cast<double>(pixels) / static_cast<double>(done);
  std::vector<ComputeTime> times{
      backend == BackendKind::cuda
          ? ComputeTime{backend, mean * static_cast<double>(workers) / static_cast<double>(ranks),
                        done, 1}
          : ComputeTime{backend, mean, done, workers}};
  const Index threads = std::min(ranks * busy_cores(run, pixels), pixels);
  const auto add_scaled = [&](BackendKind other, double seconds, Index timed) {
    if (timed == 0) return;
    times.push_back({other,
                     seconds / static_cast<double>(timed * threads) * static_cast<double>(pixels),
                     timed, threads});
  };
  add_scaled(BackendKind::cpu, tally.cpu_trial.seconds, tally.cpu_trial.pixels);
  // Validation runs each transform once, which says nothing of the reference's time for more.
  if (backend != BackendKind::reference && task.plan().program.passes == 1)
    add_scaled(BackendKind::reference, tally.validation.reference_seconds, tally.validation.pixels);
  return times;
}

}  // namespace centerburst
