#include "pipeline/job/load_rows.hpp"

#include <algorithm>

#include "kernels/cpu/simd_kernels.hpp"

namespace centerburst {

std::vector<std::byte> load_rows(const OpenedInput& input, const Options& run) {
  const Program& program = input.plan.program();
  const Shape& all_pixels = input.geometry.pixel_shape;
  const Footprint cpu = footprint(BackendKind::cpu, run, input.plan);
  const Index workers = std::min(cpu_threads(run), volume(all_pixels));
  const Index fixed = cpu.shared_bytes +
                      workers * (cpu.runner_bytes + input.plan.reference_bytes()) +
                      input.cube->scratch_bytes();
  const Index per_pixel =
      program.input_bytes() + std::max(program.input_bytes(), BatchBuffer::pixel_bytes(program));
  require_memory(run, fixed + per_pixel, "one pixel for each thread");

  const Shape extent =
      grow_cell(all_pixels, Shape(all_pixels.size(), 1), (memory_budget(run) - fixed) / per_pixel);
  std::vector<std::byte> stored(volume(extent) * program.input_bytes());
  ReadScratch scratch;
  input.cube->read(input.geometry.samples_of(Box::whole(extent)), stored.data(), scratch);
  const Index interleave = input.geometry.interleave(extent);
  if (interleave == 1) return stored;

  std::vector<std::byte> rows(stored.size());
  for (Index offset = 0; offset < std::ssize(rows); offset += interleave * program.input_bytes()) {
    cpu::select_kernels("auto").columns_to_rows(&stored[offset], bytes_of(program.sample_type),
                                                interleave, program.samples, interleave,
                                                &rows[offset]);
  }
  return rows;
}

}  // namespace centerburst
