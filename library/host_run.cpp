#include "library/host_run.hpp"

#include <atomic>

namespace centerburst {

HostRun::HostRun(const Pass& pass, const Processor& processor, const Options& run)
    : pass_(pass),
      program_(pass.plan.program),
      processor_(processor),
      tiles_(pass.plan.output.pixels,
             resident_tile(processor.kind(), run, pass.plan, pass.plan.output.pixels)),
      pool_(std::min(appetite(processor.kind(), run, pass.plan).workers, tiles_.size())) {
  const Shape& tile = tiles_.cell();
  bool copies_samples = false;
  for (Index number = 0; number < tiles_.size() && !copies_samples; ++number)
    copies_samples = !lies_in_input(samples_of(tiles_[number]));
  const bool copies_values = !is_contiguous(tiles_[0], pass.plan.output.pixels);
  const auto buffer = [&](bool is_needed, Index bytes) {
    return is_needed ? pass.backend->allocate(bytes) : HostBuffer(nullptr, nullptr);
  };
  while (std::ssize(workers_) < pool_.workers()) {
    workers_.push_back(
        {pass.backend->make_runner(tile),
         buffer(copies_samples, program_.most_pixels(0, tile) * program_.input_bytes()),
         buffer(copies_values, volume(tile) * program_.output_bytes()),
         buffer(true, program_.most_pixels(program_.zpd_level, tile) * size_of<std::int32_t>),
         buffer(true, volume(tile) * size_of<std::uint32_t>),
         {.tile = {}, .tables = pass.tables}});
  }
}

Box HostRun::samples_of(const Box& tile) const {
  return pass_.geometry.samples_of(program_.region(0, tile));
}

bool HostRun::lies_in_input(const Box& samples) const {
  return intersect(samples, Box::whole(pass_.stored)) == samples &&
         is_contiguous(samples, pass_.stored);
}

void HostRun::run(const void* input, const Targets& targets, FunctionRef<void(double)> report) {
  std::atomic<Index> done = 0;
  pool_.run(tiles_.size(), [&](Index worker, Index number) {
    if (worker > 0) processor_.make_current();
    restore(tiles_[number], input, targets, workers_[worker]);
    const Index count = ++done;
    if (worker == 0 && count < tiles_.size())
      report(static_cast<double>(count) / static_cast<double>(tiles_.size()));
  });
  report(1);
}

void HostRun::restore(const Box& tile, const void* input, const Targets& targets,
                      Worker& worker) const {
  const Box samples = samples_of(tile);
  const Box pixels = Box::whole(pass_.plan.output.pixels);
  const Index sample_bytes = program_.format.bytes();
  Batch& batch = worker.batch;
  batch.tile = tile;
  batch.interleave = pass_.geometry.interleave(program_.region(0, tile).extent);
  if (lies_in_input(samples)) {
    batch.samples = static_cast<const std::byte*>(input) +
                    Box::whole(pass_.stored).offset_of(samples.start) * sample_bytes;
  } else {
    batch.samples = worker.samples.get();
    copy_repeated(pass_.stored, input, samples, worker.samples.get(), sample_bytes);
  }
  batch.spectra = worker.values
                      ? reinterpret_cast<float*>(worker.values.get())
                      : targets.values + pixels.offset_of(tile.start) * program_.output_floats;
  batch.zpd = reinterpret_cast<std::int32_t*>(worker.zpd.get());
  batch.flags = reinterpret_cast<std::uint32_t*>(worker.flags.get());
  worker.runner->run(batch);

  if (worker.values)
    copy_overlap(tile, batch.spectra, pixels, targets.values, program_.output_bytes());
  if (targets.flags != nullptr)
    copy_overlap(tile, batch.flags, pixels, targets.flags, size_of<std::uint32_t>);
  if (targets.zpd == nullptr) return;
  // The batch may have ZPDs of other tiles' pixels, which are other threads' to write.
  const Box found = program_.region(program_.zpd_level, tile);
  const Box own = pass_.plan.own_zpds(tile);
  const Box all = pass_.all_zpds();
  if (own == found) return copy_overlap(found, batch.zpd, all, targets.zpd, size_of<std::int32_t>);
  for_each_point(own, [&](const Shape& pixel) {
    targets.zpd[all.offset_of(pixel)] = batch.zpd[found.offset_of(pixel)];
  });
}

}  // namespace centerburst
