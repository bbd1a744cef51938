// Either backend hides its arithmetic behind the writing if it can. The GPU always can, but starts
// late; so it wins where the CPU's cores need longer than that start and the writing together.

#include "pipeline/auto_rule.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/thread_pool.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cuda/device.hpp"
#include "pipeline/fourier.hpp"
#include "pipeline/tile_buffer.hpp"

namespace centerburst {
namespace {

// Both are measured by the benchmarks; see docs/performance.md.
constexpr double gpu_start_seconds = 0.42;
constexpr double written_bytes_per_second = 1.5e9;

/// An estimate within this factor of the tipping point cannot decide, and a trial does.
constexpr double doubt = 3;
constexpr double trial_seconds = 0.004;

/// One thread's seconds for a pixel while all threads are busy. The trial runs a few passes at
/// most.
double try_cpu(const Options& run, Program program, Index threads, double estimate) {
  const auto simd = run.get<std::string>("simd");
  program.passes = std::min<Index>(program.passes, 8);
  const double trial_estimate = cpu::estimate_pixel_seconds(program, simd);
  // Only short transforms of pixels that stand alone are tried, which cost next to no memory.
  if (trial_estimate > trial_seconds / 10 || !program.tables.empty() || !program.gathers.empty())
    return estimate;

  const auto backend = cpu::make_backend(program, simd);
  std::vector<double> seconds(threads);
  ThreadPool(threads).on_each_worker(threads, [&](Index worker) {
    TileBuffer buffer(program, {});
    const Tile tile = buffer.make_tile({}, 1);
    visit_type(program.format.type, [&]<class T>(T) {
      auto* samples = reinterpret_cast<T*>(buffer.samples());
      for (Index i = 0; i < program.samples * program.format.parts(); ++i)
        samples[i] = static_cast<T>(i == program.samples / 2 ? 100 : i % 7);
    });
    const auto executor = backend->make_executor({}, Memory::host);
    executor->run(tile);
    Index pixels = 0;
    for (; seconds[worker] < trial_seconds; ++pixels)
      seconds[worker] += executor->run(tile).compute;
    seconds[worker] /= static_cast<double>(pixels);
  });
  const double mean = std::reduce(seconds.begin(), seconds.end()) / static_cast<double>(threads);
  return estimate * mean / trial_estimate;
}

/// Whether a GPU, were there one, would take this many output pixels from file to file sooner.
bool gpu_would_win(const Options& run, const Program& program, Index pixels) {
  const Index threads = busy_cores(run, pixels);
  const double writing = static_cast<double>(program.output_bytes()) / written_bytes_per_second;
  // The CPU's seconds for one pixel at which the two backends finish together.
  const double tipping_point =
      (gpu_start_seconds / static_cast<double>(pixels) + writing) * static_cast<double>(threads) -
      writing;
  const double estimate = static_cast<double>(program.inputs_per_pixel()) *
                          cpu::estimate_pixel_seconds(program, run.get<std::string>("simd"));
  const bool is_close = estimate < doubt * tipping_point && tipping_point < doubt * estimate;
  return (is_close ? try_cpu(run, program, threads, estimate) : estimate) > tipping_point;
}

}  // namespace

BackendChoice choose_backend(const engine::Plan& plan, double cubes) {
  const Options& run = plan.config().run;
  if (run.get<std::string>("backend") != "auto") return {present_backends(run).front(), ""};
  // Even asking the driver for its GPUs takes longer than a small job.
  const Chain& chain = plan.spectra();
  const double pixels =
      std::clamp(cubes * static_cast<double>(volume(chain.output.pixels)), 1.0, 0x1p62);
  if (!gpu_would_win(run, chain.program, static_cast<Index>(pixels)))
    return {BackendKind::cpu, "a GPU would not finish this job sooner"};
  if (const auto obstacle = find_gpu_obstacle(plan)) return {BackendKind::cpu, *obstacle};
  return {BackendKind::cuda, "the job outweighs the GPU's start-up"};
}

std::optional<std::string> find_gpu_obstacle(const engine::Plan& plan) try {
  if (auto obstacle = cuda::why_unavailable()) return obstacle;
  // Only setting the work up shows all that it needs. A run can shrink its tiles to this size.
  const Processor gpu(BackendKind::cuda, plan.config().run);
  for (const Chain* chain : plan.all_chains()) {
    std::ignore = gpu.make_backend(*chain)->make_executor(Shape(chain->output.pixels.size(), 1),
                                                          Memory::host);
  }
  if (plan.pending_motion()) make_transformer(BackendKind::cuda, {16});
  return std::nullopt;
} catch (const DeviceError& error) {
  return error.cause();
}

}  // namespace centerburst
