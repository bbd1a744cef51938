// Compiled once for each instruction set, which CENTERBURST_ISA names.

#include "kernels/cpu/simd/bins.hpp"
#include "kernels/cpu/simd/columns.hpp"
#include "kernels/cpu/simd/fft.hpp"
#include "kernels/cpu/simd/samples.hpp"
#include "kernels/cpu/simd/steps.hpp"

namespace centerburst::cpu {
namespace {

namespace isa = CENTERBURST_ISA;

[[gnu::flatten]] void weights(const WeightStep* steps, int step_count, Index samples, Index zpd,
                              Index first, int count, double* main, double* phase) {
  multiply_weights(steps, step_count, samples, zpd, first, count, main, phase);
}

}  // namespace

extern const SimdKernels CENTERBURST_ISA_KERNELS{
    .name = CENTERBURST_ISA_NAME,
    .lanes = isa::lanes,
    .uint16 = isa::sample_kernels<std::uint16_t>,
    .int16 = isa::sample_kernels<std::int16_t>,
    .float32 = isa::sample_kernels<float>,
    .float64 = isa::sample_kernels<double>,
    .columns_to_rows = isa::columns_to_rows,
    .weights = weights,
    .run_head = isa::run_head,
    .run_step = isa::run_step,
    .transform = isa::transform,
    .transform_short = isa::transform_short,
    .unload = isa::unload,
    .finish_halves = isa::finish_halves,
    .transform_chirp = isa::transform_chirp,
    .finish_chirp = isa::finish_chirp,
};

}  // namespace centerburst::cpu
