#include "tools/bench/resident_cube.hpp"

#include <algorithm>
#include <cstring>

#include "datasets/file_scratch.hpp"
#include "pipeline/tile_buffer.hpp"

namespace centerburst {
namespace {

Shape affordable_extent(const Chain& chain, const Processor& processor, const MemoryBudget& budget,
                        Index scratch_bytes) {
  const Program& program = chain.program;
  const Shape& pixels = chain.output.pixels;
  const Footprint cpu = processor.footprint(chain);
  const Tiling tiling = tile_resident(chain, processor, pixels, Use::arrays);
  const auto bytes = [&](const Shape& extent) {
    Shape tile = tiling.tile;
    std::ranges::transform(tile, extent, tile.begin(), std::ranges::min);
    const Index worker = cpu.executor_bytes + cpu.tile_bytes(tile) + chain.reference_bytes() +
                         TileBuffer::bytes(program, tile);
    return cpu.shared_bytes + scratch_bytes + std::min(tiling.workers, volume(extent)) * worker +
           2 * program.most_pixels(0, extent) * program.input_bytes() +
           volume(extent) * program.output_bytes();
  };
  const Shape side = side_against_overlap(
      chain, [&](const Shape& extent) { return bytes(extent) <= budget.left(); });
  budget.require(bytes(side), "one pixel for each thread");
  Shape extent = pixels;
  while (bytes(extent) > budget.left()) extent = grow_cell(pixels, side, volume(extent) * 7 / 8);
  return extent;
}

}  // namespace

ResidentCube::ResidentCube(const OpenedInput& input) : plan_(*input.plan) {
  const CubeReader& cube = input.files.input();
  const Processor cpu(BackendKind::cpu, input.config.run);
  plan_.measure_motion(cube, input.files, cpu);
  // A study needs more than `fit` does, so its refusal comes first. Then the tables take their
  // share.
  std::ignore =
      affordable_extent(plan_.spectra(), cpu, MemoryBudget(cpu.run()), cube.scratch_bytes());
  plan_.fit({cpu, cube.storage()});
  extent_ = affordable_extent(plan_.spectra(), cpu, plan_.budget(), cube.scratch_bytes());
  const FileScratch scratch(std::filesystem::temp_directory_path());
  plan_.restore_sources(&scratch);

  box_ = plan_.geometry().samples_of(plan_.spectra().program.region(0, Box::whole(extent_)));
  samples_ = allocate_pageable(sample_bytes());
  ReadScratch buffers;
  cube.read(box_, samples_.get(), buffers);
}

void ResidentCube::fit_plan(const Processor& processor, const Shape& extent) const {
  plan_.fit({.processor = processor, .input = source().storage(), .extent = extent});
}

double ResidentCube::move_to_backend() {
  const BackendKind kind = plan_.processor().kind();
  if (owner_ == kind) return 0;
  owner_ = kind;
  const Backend& backend = plan_.backend(plan_.spectra());
  const Index spectra_bytes = volume(extent_) * plan_.spectra().program.output_bytes();
  spectra_.reset();
  spectra_ = backend.allocate(spectra_bytes);
  HostBuffer samples = backend.allocate(sample_bytes());
  const Stopwatch watch;
  std::memcpy(samples.get(), samples_.get(), sample_bytes());
  samples_ = std::move(samples);
  return watch.seconds();
}

ArraySink ResidentCube::sink() const {
  const Chain& chain = plan_.spectra();
  ArraySink sink;
  sink.add(Part::spectra, spectra_.get(), plan_.setup(chain).pixels, chain.program.output_bytes());
  return sink;
}

}  // namespace centerburst
