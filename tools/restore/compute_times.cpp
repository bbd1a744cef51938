#include "tools/restore/compute_times.hpp"

#include "core/stopwatch.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "pipeline/tile_buffer.hpp"

namespace centerburst {
namespace {

/// Runs `program` on the first pixels of the tile, one by one.
CpuTrial time_pixels(const engine::Plan& plan, const Program& program, const Tile& tile) {
  const Shape one_pixel(tile.box.extent.size(), 1);
  const auto backend = cpu::make_backend(program, plan.processor().run().get<std::string>("simd"));
  const auto executor = backend->make_executor(one_pixel, Memory::host);
  TileBuffer buffer(program, one_pixel);
  // A pixel may take a million passes, so the trial is cut short by time.
  constexpr double enough_seconds = 0.02;
  constexpr Index enough_pixels = 256;
  CpuTrial trial;
  for (const Stopwatch watch;
       trial.pixels < std::min(tile.pixels(), enough_pixels) && watch.seconds() < enough_seconds;
       ++trial.pixels) {
    const Tile pixel = buffer.copy_pixel(tile, trial.pixels, plan.geometry(), Memory::host);
    // A whole cube would find its window tables and its workspace warm.
    if (program.passes == 1) executor->run(pixel);
    trial.seconds += executor->run(pixel).compute;
  }
  return trial;
}

}  // namespace

CpuTrial try_on_cpu(const engine::Plan& plan, const Tile& tile) {
  const Program& program = plan.spectra().program;
  // In a tile, the pixels share the neighbours that each has to itself in the trial.
  const auto share = [&](Index level) {
    const Index alone = program.most_pixels(level, Shape(tile.box.extent.size(), 1));
    return std::min(static_cast<double>(program.inputs_per_pixel()) / static_cast<double>(alone),
                    1.0);
  };
  CpuTrial whole = time_pixels(plan, program, tile);
  if (!program.has_motion()) return {share(0) * whole.seconds, whole.pixels};
  // Only the detector's stages work on all the frames that a pixel comes from.
  Program later = program;
  later.ops.erase(later.ops.begin(), later.ops.begin() + program.motion_op());
  const CpuTrial rest = time_pixels(plan, later, tile);
  const double own =
      rest.seconds / static_cast<double>(rest.pixels) * static_cast<double>(whole.pixels);
  return {share(1) * own + share(0) * std::max(whole.seconds - own, 0.0), whole.pixels};
}

std::vector<ComputeTime> compare_compute_times(const engine::Plan& plan, const Tally& tally,
                                               const CpuTrial& cpu_trial, Index ranks) {
  const BackendKind backend = plan.processor().kind();
  const Index pixels = volume(plan.spectra().output.pixels);
  // The GPU's kernels take turns, while the CPU's workers run side by side.
  const Index workers = tally.workers;
  const Index done = pixels - tally.earlier_pixels;
  if (done == 0) return {};
  const double mean =
      tally.spectra_seconds * static_cast<double>(pixels) / static_cast<double>(done);
  std::vector<ComputeTime> times{
      backend == BackendKind::cuda
          ? ComputeTime{backend, mean * static_cast<double>(workers) / static_cast<double>(ranks),
                        done, 1}
          : ComputeTime{backend, mean, done, workers}};
  const Index threads = std::min(ranks * busy_cores(plan.processor().run(), pixels), pixels);
  const auto add_scaled = [&](BackendKind other, double seconds, Index timed) {
    if (timed == 0) return;
    times.push_back({other,
                     seconds / static_cast<double>(timed * threads) * static_cast<double>(pixels),
                     timed, threads});
  };
  add_scaled(BackendKind::cpu, cpu_trial.seconds, cpu_trial.pixels);
  // Validation runs each transform once, which says nothing of the reference's time for more.
  if (backend != BackendKind::reference && plan.spectra().program.passes == 1)
    add_scaled(BackendKind::reference, tally.validation.reference_seconds, tally.validation.pixels);
  return times;
}

}  // namespace centerburst
