#include "kernels/cpu/cpu_backend.hpp"

#include <cmath>

#include "kernels/cpu/cpu_runner.hpp"

namespace centerburst::cpu {
namespace {

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Program& program, const SimdKernels& kernels) : prepared_(program, kernels) {}

  [[nodiscard]] std::string description() const override { return prepared_.kernels.name; }

  [[nodiscard]] std::unique_ptr<Runner> make_runner(Index /*max_pixels*/) const override {
    return std::make_unique<CpuRunner>(prepared_);
  }

 private:
  PreparedProgram prepared_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Program& program, std::string_view simd) {
  return std::make_unique<CpuBackend>(program, select_kernels(simd));
}

Footprint footprint(const Program& program, std::string_view simd) {
  const Chain chain(program);
  Footprint total{.shared_bytes = (chain.head_fit_order + 1) * program.samples * size_of<double>,
                  .runner_bytes = CpuRunner::bytes(program, chain)};
  if (chain.has_transform()) {
    const RealFft::Layout layout(chain.transform.length, select_kernels(simd).lanes);
    total.shared_bytes += layout.table_bytes();
    total.runner_bytes += PixelTransform::bytes(program, chain, layout);
  }
  return total;
}

double estimate_pixel_seconds(const Program& program, std::string_view simd) {
  // Fitted to the CPU benchmark, in nanoseconds on a core of about 3 GHz.
  constexpr double sample_ns = 0.6;
  constexpr double head_op_ns = 0.7;
  constexpr double vector_butterfly_ns = 1.5;

  const Chain chain(program);
  const auto head_ops = static_cast<double>(std::ssize(chain.head) + chain.head_fit_order + 1);
  double nanoseconds = static_cast<double>(program.samples) * (sample_ns + head_op_ns * head_ops);
  if (chain.has_transform()) {
    const RealFft::Layout layout(chain.transform.length, select_kernels(simd).lanes);
    const int transforms =
        (chain.finish == Finish::projection ? 2 : 1) * (layout.by_halves ? 1 : 2);
    nanoseconds += vector_butterfly_ns *
                   static_cast<double>(program.passes * transforms * layout.vectors) *
                   std::log2(static_cast<double>(layout.vectors * layout.lanes));
  }
  return nanoseconds * 1e-9;
}

}  // namespace centerburst::cpu
