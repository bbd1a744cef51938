#include "kernels/cpu/cpu_backend.hpp"

#include <algorithm>
#include <cmath>

#include "core/overloaded.hpp"
#include "kernels/cpu/cpu_executor.hpp"

namespace centerburst::cpu {
namespace {

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Program& program, const SimdKernels& simd)
      : program_(program), kernels_(kernels_of(program)), simd_(simd) {
    // All transforms of a program have one length.
    if (const auto* transform = find_kernel<TransformKernel>(kernels_))
      fft_ = std::make_unique<RealFft>(simd, transform->length, transform->phase_reach);
  }

  [[nodiscard]] std::string description() const override { return simd_.name; }

  [[nodiscard]] std::unique_ptr<Executor> make_executor(const Shape& extent,
                                                        Memory /*memory*/) const override {
    return std::make_unique<CpuExecutor>(program_, kernels_, simd_, fft_.get(), extent);
  }

 private:
  Program program_;
  KernelList kernels_;
  const SimdKernels& simd_;
  std::unique_ptr<RealFft> fft_;
};

// Fitted to the CPU benchmark, in nanoseconds on a core of about 3 GHz.
constexpr double sample_ns = 0.6;
constexpr double op_ns = 0.2;
constexpr double tap_ns = 0.2;
constexpr double vector_tap_ns = 0.35;
constexpr double line_ns = 1;
constexpr double vector_butterfly_ns = 1.5;
constexpr double correlation_ns = 6;
constexpr double path_ns = 8;

template <class AnyOp>
double nanoseconds_per_value(const AnyOp& any_op) {
  return std::visit(
      [](const auto& op) {
        if constexpr (requires { op.taps_per_value(); })
          return op_ns + tap_ns * op.taps_per_value();
        return op_ns;
      },
      any_op);
}

template <class AnyOp>
double nanoseconds_per_value(const std::vector<AnyOp>& ops) {
  double sum = 0;
  for (const AnyOp& op : ops) sum += nanoseconds_per_value(op);
  return sum;
}

double transform_nanoseconds(const Program& program, const TransformKernel& work,
                             const SimdKernels& simd) {
  const RealFft::Layout layout(work.length, simd);
  const int transforms = program.format.parts() * (needs_phase(work.bin_value) ? 2 : 1) *
                         (layout.method == RealFft::Layout::Method::chirp ? 2 : 1);
  double total = vector_butterfly_ns *
                 static_cast<double>(work.passes * transforms * layout.vectors) *
                 std::log2(static_cast<double>(layout.vectors * layout.lanes));
  if (work.has_prologue)
    total += static_cast<double>(work.samples) * (op_ns + nanoseconds_per_value(work.prologue));
  const std::vector<Index> widths = work.widths();
  for (std::size_t i = 0; i < work.epilogue.size(); ++i)
    total += static_cast<double>(widths[i + 1]) * nanoseconds_per_value(work.epilogue[i]);
  return total;
}

double pixel_nanoseconds(const Program& program, const Kernel& kernel, const SimdKernels& simd) {
  const auto width = static_cast<double>(kernel.width);
  const auto samples = [&](const SampleKernel& work) {
    const double load_ns = std::holds_alternative<op::Load>(work.load) ? op_ns : path_ns;
    return width * (load_ns + op_ns + nanoseconds_per_value(work.ops));
  };
  const auto lines = [&](const LineKernel& work) {
    return width * (line_ns + tap_ns * work.assemble.margin / 2 + nanoseconds_per_value(work.ops));
  };
  const auto map = [&](const MapKernel& work) {
    return static_cast<double>(program.format.parts()) * work.map.taps.size *
           TapMatrix::block_rows / simd.lanes * vector_tap_ns;
  };
  const auto transform = [&](const TransformKernel& work) {
    return transform_nanoseconds(program, work, simd);
  };
  const auto correlate = [&](const op::Correlate& work) {
    return static_cast<double>(program.passes * work.sizes.period.area()) * correlation_ns;
  };
  const auto rows = [&](const RowOp& work) { return width * nanoseconds_per_value(work); };
  return std::visit(Overloaded{samples, lines, map, transform, correlate, rows}, kernel.work);
}

}  // namespace

KernelList kernels_of(const Program& program) {
  return group_into_kernels(
      program, {.reads_float64 = true, .has_room = [](const TransformKernel&) { return true; }});
}

std::unique_ptr<Backend> make_backend(const Program& program, std::string_view simd) {
  return std::make_unique<CpuBackend>(program, select_kernels(simd));
}

Footprint footprint(const Program& program, std::string_view simd) {
  const KernelList kernels = kernels_of(program);
  Footprint total{.executor_bytes = CpuExecutor::bytes(program, kernels),
                  .tile_bytes = [&program, kernels](const Shape& extent) {
                    return KernelExecutor::workspace_bytes(program, kernels, extent);
                  }};
  for (const Kernel& kernel : kernels) {
    const auto* transform = std::get_if<TransformKernel>(&kernel.work);
    if (transform == nullptr) continue;
    total.shared_bytes = RealFft::Layout(transform->length, select_kernels(simd)).table_bytes();
    total.executor_bytes += PixelTransform::bytes(*transform, select_kernels(simd));
  }
  return total;
}

double estimate_pixel_seconds(const Program& program, std::string_view simd) {
  double nanoseconds = static_cast<double>(program.samples) * sample_ns;
  for (const Kernel& kernel : kernels_of(program))
    nanoseconds += pixel_nanoseconds(program, kernel, select_kernels(simd));
  return nanoseconds * 1e-9;
}

}  // namespace centerburst::cpu
