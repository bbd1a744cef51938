#include "pipeline/processor.hpp"

#include <algorithm>

#include "core/cores.hpp"
#include "core/error.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/simd_kernels.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "pipeline/reference.hpp"
#include "pipeline/tile_buffer.hpp"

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

Index cpu_threads(const Options& run) {
  return run.find<Index>("threads").value_or(available_threads());
}

Index busy_cores(const Options& run, Index pixels) {
  return std::min({cpu_threads(run), available_threads(), pixels});
}

Processor::Processor(BackendKind kind, Options run)
    : kind_(kind), run_(std::move(run)), gpu_(kind == BackendKind::cuda ? gpu_of(run_) : 0) {}

std::string Processor::description() const {
  if (kind_ == BackendKind::reference) return "reference";
  if (kind_ == BackendKind::cpu)
    return fmt::format("cpu {}", cpu::select_kernels(run_.get<std::string>("simd")).name);
  const auto cap_kb = run_.find<Index>("gpu_shared_kb");
  return fmt::format("cuda {} {}{}", cuda::device_name(gpu_), run_.get<std::string>("gpu_fft"),
                     cap_kb ? fmt::format(" {} KB", *cap_kb) : "");
}

void Processor::make_current() const {
  if (kind_ == BackendKind::cuda && cuda::current_device() != gpu_) cuda::use_device(gpu_);
}

std::unique_ptr<Backend> Processor::make_backend(const Chain& chain) const {
  if (kind_ == BackendKind::reference) return make_reference_backend(chain);
  if (kind_ == BackendKind::cpu)
    return cpu::make_backend(chain.program, run_.get<std::string>("simd"));
  make_current();
  const bool forces_cufft = run_.get<std::string>("gpu_fft") == "cufft";
  const auto cap_kb = run_.find<Index>("gpu_shared_kb");
  return cuda::make_backend(chain.program, forces_cufft ? cuda::Path::cufft : cuda::Path::fastest,
                            cap_kb ? std::optional(*cap_kb * kibibyte) : std::nullopt);
}

Footprint Processor::footprint(const Chain& chain) const {
  if (kind_ == BackendKind::reference) return {.executor_bytes = chain.reference_bytes()};
  const Footprint on_cpu = cpu::footprint(chain.program, run_.get<std::string>("simd"));
  const Shape one_pixel(chain.output.pixels.size(), 1);
  // The GPU's tables are built on the host, and the summary times the CPU beside it.
  return kind_ == BackendKind::cpu
             ? on_cpu
             : Footprint{.shared_bytes = on_cpu.shared_bytes + on_cpu.executor_bytes +
                                         on_cpu.tile_bytes(one_pixel) +
                                         TileBuffer::bytes(chain.program, one_pixel)};
}

TileTarget Processor::tile_target(const Chain& chain) const {
  const Program& program = chain.program;
  const Index pixels = volume(chain.output.pixels);
  const Index pixel_bytes = program.inputs_per_pixel() * program.input_bytes() +
                            program.output_bytes() + 2 * size_of<std::int32_t>;
  if (kind_ == BackendKind::cuda) {
    const Index length = std::max(chain.output.bins ? chain.output.bins->transform_length : 1,
                                  chain.output.first_lag ? chain.output.length : 1);
    const Index tile_pixels = std::min(gpu_tile_bytes / pixel_bytes, cuda::batch_points / length);
    return {run_.find<Index>("threads").value_or(gpu_workers),
            std::clamp<Index>(tile_pixels, 1, pixels)};
  }
  const Index threads = cpu_threads(run_);
  // What one kernel leaves for the next is to stay in the cache too.
  const Index handed_on = footprint(chain).tile_bytes(chain.output.pixels) / pixels;
  return {threads, std::clamp<Index>(cpu_tile_bytes / (pixel_bytes + handed_on) / program.passes, 1,
                                     ceil_div(pixels, threads))};
}

}  // namespace centerburst
