// Compiled once for each instruction set, which CENTERBURST_ISA names.

#include "kernels/cpu/simd/bins.hpp"
#include "kernels/cpu/simd/coarse_phase.hpp"
#include "kernels/cpu/simd/columns.hpp"
#include "kernels/cpu/simd/fft.hpp"
#include "kernels/cpu/simd/lines.hpp"
#include "kernels/cpu/simd/map.hpp"
#include "kernels/cpu/simd/ops.hpp"
#include "kernels/cpu/simd/samples.hpp"

namespace centerburst::cpu {
namespace {

namespace isa = CENTERBURST_ISA;

[[gnu::flatten]] void weights(const op::Weigh* ops, int op_count, int samples, int zpd, double slip,
                              int first, int count, double* main, double* phase) {
  op::multiply_weights(ops, op_count, samples, zpd, slip, first, count, main, phase);
}

}  // namespace

extern const SimdKernels CENTERBURST_ISA_KERNELS{
    .name = CENTERBURST_ISA_NAME,
    .lanes = isa::lanes,
    .entry_radices = entry_radices<isa::lanes>,
    .uint16 = isa::sample_loops<std::uint16_t>,
    .int16 = isa::sample_loops<std::int16_t>,
    .float32 = isa::sample_loops<float>,
    .float64 = isa::sample_loops<double>,
    .columns_to_rows = isa::columns_to_rows,
    .weights = weights,
    .correct = isa::correct,
    .store = isa::store_samples,
    .run_lines = isa::run_lines,
    .run_map = isa::run_map,
    .run_rows = isa::run_rows,
    .transform = isa::transform,
    .transform_short = isa::transform_short,
    .unload = isa::unload,
    .finish_halves = isa::finish_halves,
    .finish_whole = isa::finish_whole,
    .transform_chirp = isa::transform_chirp,
    .finish_chirp = isa::finish_chirp,
    .project_coarsely = isa::project_coarsely,
};

}  // namespace centerburst::cpu
