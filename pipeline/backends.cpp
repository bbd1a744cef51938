#include "pipeline/backends.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/simd_kernels.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "pipeline/auto_rule.hpp"
#include "pipeline/batch_buffer.hpp"
#include "pipeline/overlap.hpp"
#include "pipeline/reference.hpp"

namespace centerburst {
namespace {

/// One tile for each of reading, upload, download and writing.
constexpr Index gpu_workers = 4;
/// Large enough that the bus runs at full rate, and small enough to be pinned quickly.
constexpr Index gpu_tile_bytes = 16 * mebibyte;
/// A tile that stays in the core's cache from the read to the write. More passes make it smaller,
/// so that progress and Ctrl-C stay prompt.
constexpr Index cpu_tile_bytes = 2 * mebibyte;

/// Counts round the visible ones, so that ranks share them out.
int gpu_of(const Options& run) {
  return static_cast<int>(run.find<Index>("gpu").value_or(0) % std::max(cuda::device_count(), 1));
}

}  // namespace

std::string_view to_string(BackendKind kind) {
  return kind == BackendKind::cuda ? "cuda" : kind == BackendKind::cpu ? "cpu" : "reference";
}

BackendKind named_backend(std::string_view name) {
  if (name == "cpu") return BackendKind::cpu;
  if (name == "reference") return BackendKind::reference;
  if (const auto obstacle = cuda::why_unavailable())
    fail(ErrorKind::device, "the cuda backend cannot run: {}. Use --backend cpu or auto.",
         *obstacle);
  return BackendKind::cuda;
}

std::vector<BackendKind> present_backends(const Options& run) {
  if (const auto asked = run.get<std::string>("backend"); asked != "auto")
    return {named_backend(asked)};
  if (cuda::why_unavailable()) return {BackendKind::cpu, BackendKind::reference};
  return {BackendKind::cuda, BackendKind::cpu, BackendKind::reference};
}

BackendChoice choose_backend(const Options& run, const CubePlan& plan, double cubes) {
  if (run.get<std::string>("backend") != "auto") return {present_backends(run).front(), ""};
  // Even asking the driver for its GPUs takes longer than a small job.
  const double pixels =
      std::clamp(cubes * static_cast<double>(volume(plan.output.pixels)), 1.0, 0x1p62);
  if (!gpu_would_win(run, plan.program, static_cast<Index>(pixels)))
    return {BackendKind::cpu, "a GPU would not finish this job sooner"};
  if (const auto obstacle = cuda::why_unavailable()) return {BackendKind::cpu, *obstacle};
  return {BackendKind::cuda, "the job outweighs the GPU's start-up"};
}

std::string describe_processor(BackendKind kind, const Options& run) {
  if (kind == BackendKind::reference) return "reference";
  if (kind == BackendKind::cpu)
    return fmt::format("cpu {}", cpu::select_kernels(run.get<std::string>("simd")).name);
  return fmt::format("cuda {} {}", cuda::device_name(gpu_of(run)), run.get<std::string>("gpu_fft"));
}

void enter_backend(BackendKind kind, const Options& run) {
  if (kind == BackendKind::cuda && run.find<Index>("gpu")) cuda::use_device(gpu_of(run));
}

std::unique_ptr<Backend> make_backend(BackendKind kind, const Options& run, const CubePlan& plan) {
  if (kind == BackendKind::reference) return make_reference_backend(plan);
  return make_fast_backend(kind, run, plan.program);
}

std::unique_ptr<Backend> make_fast_backend(BackendKind kind, const Options& run,
                                           const Program& program) {
  if (kind == BackendKind::cuda) {
    const bool forced = run.get<std::string>("gpu_fft") == "cufft";
    return cuda::make_backend(program, forced ? cuda::Path::cufft : cuda::Path::fastest);
  }
  return cpu::make_backend(program, run.get<std::string>("simd"));
}

Footprint footprint(BackendKind kind, const Options& run, const CubePlan& plan) {
  if (kind == BackendKind::reference) return {.runner_bytes = plan.reference_bytes()};
  const Footprint on_cpu = cpu::footprint(plan.program, run.get<std::string>("simd"));
  const Shape one_pixel(plan.output.pixels.size(), 1);
  // The GPU's tables are built on the host, and the summary times the CPU beside it.
  return kind == BackendKind::cpu
             ? on_cpu
             : Footprint{.shared_bytes = on_cpu.shared_bytes + on_cpu.runner_bytes +
                                         on_cpu.tile_bytes(one_pixel) +
                                         BatchBuffer::bytes(plan.program, one_pixel)};
}

Index cpu_threads(const Options& run) {
  return run.find<Index>("threads").value_or(available_threads());
}

Index busy_cores(const Options& run, Index pixels) {
  return std::min({cpu_threads(run), available_threads(), pixels});
}

Appetite appetite(BackendKind kind, const Options& run, const CubePlan& plan) {
  const Program& program = plan.program;
  const Index pixels = volume(plan.output.pixels);
  const Index pixel_bytes = program.inputs_per_pixel() * program.input_bytes() +
                            program.output_bytes() + 2 * size_of<std::int32_t>;
  if (kind == BackendKind::cuda) {
    const Index length =
        std::max(plan.output.transform_length, plan.output.first_lag ? plan.output.length : 1);
    const Index tile_pixels = std::min(gpu_tile_bytes / pixel_bytes, cuda::batch_points / length);
    return {run.find<Index>("threads").value_or(gpu_workers),
            std::clamp<Index>(tile_pixels, 1, pixels)};
  }
  const Index threads = cpu_threads(run);
  return {threads, std::clamp<Index>(cpu_tile_bytes / pixel_bytes / program.passes, 1,
                                     ceil_div(pixels, threads))};
}

Shape resident_tile(BackendKind kind, const Options& run, const CubePlan& plan,
                    const Shape& extent) {
  const auto [workers, file_tile] = appetite(kind, run, plan);
  // The bus pauses less often between larger tiles.
  const Index wanted = kind == BackendKind::cuda
                           ? 4 * file_tile
                           : std::min(file_tile, ceil_div(volume(extent), workers));
  const Index pixels = run.find<Index>("tile_pixels").value_or(wanted);
  Shape side =
      side_against_overlap(plan, [&](const Shape& tile) { return volume(tile) <= pixels; });
  std::ranges::transform(side, extent, side.begin(), std::ranges::min);
  return grow_cell(extent, side, pixels);
}

}  // namespace centerburst
