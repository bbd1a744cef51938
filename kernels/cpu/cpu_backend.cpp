#include "kernels/cpu/cpu_backend.hpp"

#include <algorithm>
#include <cmath>

#include "core/overloaded.hpp"
#include "kernels/cpu/cpu_executor.hpp"

namespace centerburst::cpu {
namespace {

KernelList kernels_of(const Program& program) { return group_into_kernels(program, true); }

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
constexpr double op_ns = 0.7;
constexpr double tap_ns = 0.25;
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

double pixel_nanoseconds(const Program& program, const Kernel& kernel, int lanes) {
  const auto width = static_cast<double>(kernel.width);
  const auto samples = [&](const SampleKernel& work) {
    double each = std::holds_alternative<op::Load>(work.load) ? 0 : path_ns;
    for (const SampleOp& op : work.ops) each += nanoseconds_per_value(op);
    return width * each;
  };
  const auto transform = [&](const TransformKernel& work) {
    const RealFft::Layout layout(work.length, lanes);
    const int transforms = program.format.parts() *
                           (work.bin_value == BinValue::projection ? 2 : 1) *
                           (layout.by_halves ? 1 : 2);
    return vector_butterfly_ns * static_cast<double>(work.passes * transforms * layout.vectors) *
           std::log2(static_cast<double>(layout.vectors * lanes));
  };
  const auto correlate = [&](const op::Correlate& work) {
    return static_cast<double>(program.passes * work.sizes.period.area()) * correlation_ns;
  };
  const auto rows = [&](const RowOp& work) { return width * nanoseconds_per_value(work); };
  return std::visit(Overloaded{samples, transform, correlate, rows}, kernel.work);
}

}  // namespace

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
    const RealFft::Layout layout(transform->length, select_kernels(simd).lanes);
    total.shared_bytes = layout.table_bytes();
    total.executor_bytes += PixelTransform::bytes(*transform, layout);
  }
  return total;
}

double estimate_pixel_seconds(const Program& program, std::string_view simd) {
  double nanoseconds = static_cast<double>(program.samples) * sample_ns;
  for (const Kernel& kernel : kernels_of(program))
    nanoseconds += pixel_nanoseconds(program, kernel, select_kernels(simd).lanes);
  return nanoseconds * 1e-9;
}

}  // namespace centerburst::cpu
