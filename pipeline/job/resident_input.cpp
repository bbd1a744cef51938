#include "pipeline/job/resident_input.hpp"

#include <algorithm>

#include "pipeline/overlap.hpp"

namespace centerburst {
namespace {

Shape affordable_extent(const OpenedInput& input, const MemoryBudget& budget) {
  const CubePlan& plan = input.plan.spectra;
  const Options& run = input.config.run;
  const Shape& pixels = plan.output.pixels;
  const Footprint cpu = footprint(BackendKind::cpu, run, plan);
  const Shape tile = resident_tile(BackendKind::cpu, run, plan, pixels);
  const Index fixed = cpu.shared_bytes + input.cubes.input().scratch_bytes() +
                      std::min(cpu_threads(run), volume(pixels)) *
                          (cpu.runner_bytes + cpu.tile_bytes(tile) + plan.reference_bytes());
  const auto bytes = [&](const Shape& extent) {
    Shape part = tile;
    std::ranges::transform(part, extent, part.begin(), std::ranges::min);
    return fixed + plan.program.most_pixels(0, extent) * plan.program.input_bytes() +
           Grid(extent, part).size() * BatchBuffer::bytes(plan.program, part);
  };
  const Shape side = side_against_overlap(
      plan, [&](const Shape& extent) { return bytes(extent) <= budget.left(); });
  budget.require(bytes(side), "one pixel for each thread");
  Shape extent = pixels;
  while (bytes(extent) > budget.left()) extent = grow_cell(pixels, side, volume(extent) * 7 / 8);
  return extent;
}

}  // namespace

ResidentInput::ResidentInput(const OpenedInput& input)
    : tables_({input, input.config.run, BackendKind::cpu}, {}),
      cube_{input.plan.geometry, affordable_extent(input, tables_.budget()), {}, tables_.reader()} {
  tables_.make({input.cubes, std::filesystem::temp_directory_path(), tables_.reader(), {}});
  const Program& program = input.plan.spectra.program;
  const Box samples = cube_.geometry.samples_of(program.region(0, Box::whole(cube_.extent)));
  cube_.samples.resize(volume(samples.extent) * program.format.bytes());
  ReadScratch scratch;
  input.cubes.input().read(samples, cube_.samples.data(), scratch);
}

}  // namespace centerburst
