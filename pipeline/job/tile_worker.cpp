#include "pipeline/job/tile_worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pipeline/job/compute_times.hpp"

namespace centerburst {

TileWorker::TileWorker(const Stream& stream, const std::vector<Index>& sample, const Shape& tile,
                       std::unique_ptr<Workspace>& own)
    : stream_(stream),
      program_(stream.plan.program),
      sample_(sample),
      mode_(stream.run.get<std::string>("validate")),
      workspace_(own ? *own : *(own = std::make_unique<Workspace>(stream.backend, program_, tile))),
      validator_(stream.plan, stream.run.get<double>("tolerance")) {
  tally_.seconds.setup = watch_.lap();
}

void TileWorker::check_noise(const Shape& largest_tile) {
  if (mode_ == "none") return;
  validator_.check_noise(*workspace_.runner, workspace_.buffer, largest_tile,
                         [&](const Box& tile) { prepare(tile); });
  tally_.seconds.validate += watch_.lap();
}

void TileWorker::recall(const Box& tile) {
  std::vector<std::uint32_t> flags(volume(tile.extent));
  if (stream_.sharing.recall_flags) stream_.sharing.recall_flags(tile, flags.data());
  for (const std::uint32_t own : flags) tally_.flagged.count(own);
  tally_.earlier_pixels += std::ssize(flags);
  tally_.has_value = true;
}

void TileWorker::restore(const Box& tile, bool is_first) {
  watch_.lap();
  const Batch& batch = prepare(tile);
  stream_.input.read(stream_.geometry.samples_of(program_.region(0, tile)),
                     workspace_.buffer.samples(), workspace_.scratch);
  tally_.seconds.read += watch_.lap();
  tally_.seconds.runner += workspace_.runner->run(batch);
  watch_.lap();
  inspect(batch);
  if (is_first && mode_ != "none" && stream_.backend_kind == BackendKind::cuda &&
      stream_.subject.empty() && stream_.files == 1)
    tally_.cpu_trial = try_on_cpu(stream_, batch);
  tally_.seconds.validate += watch_.lap();
  stream_.write(batch);
  tally_.seconds.write += watch_.lap();
}

void TileWorker::add_to(StreamTally& total) const {
  total.sums += tally_;
  total.sums.validation += validator_.tally();
  std::ranges::copy(sampled_zpds_, std::back_inserter(total.sampled_zpds));
}

const Batch& TileWorker::prepare(const Box& tile) {
  return workspace_.buffer.prepare(
      tile, stream_.geometry.interleave(program_.region(0, tile).extent), stream_.read_table);
}

void TileWorker::inspect(const Batch& batch) {
  std::for_each_n(batch.flags, batch.pixels(),
                  [&](std::uint32_t flags) { tally_.flagged.count(flags); });
  tally_.has_value =
      tally_.has_value ||
      std::any_of(batch.spectra, batch.spectra + batch.pixels() * program_.output_floats,
                  [](float value) { return !std::isnan(value); });
  for_each_run(Box::whole(stream_.plan.output.pixels), batch.tile, [&](const Run& run) {
    for (Index i = 0; mode_ == "all" && i < run.length; ++i) validate(batch, run.target + i);
    for (auto number = std::ranges::lower_bound(sample_, run.source);
         number != sample_.end() && *number < run.source + run.length; ++number) {
      const Index pixel = run.target + *number - run.source;
      if (mode_ == "sample") validate(batch, pixel);
      if ((batch.flags[pixel] & flag::unusable) == 0) remember_zpd(batch, pixel);
    }
  });
}

void TileWorker::validate(const Batch& batch, Index pixel) {
  Shape position = batch.tile.point_at(pixel);
  const Signal& output = stream_.plan.output;
  if (output.is_averaged) position = without_axis(position, *output.sweep_axis);
  validator_.check(batch, pixel,
                   fmt::format("pixel [{}]{}{}", fmt::join(position, ", "),
                               stream_.subject.empty() ? "" : " of ", stream_.subject));
}

void TileWorker::remember_zpd(const Batch& batch, Index pixel) {
  const Box all = program_.region(program_.zpd_level, batch.tile);
  sampled_zpds_.push_back(batch.zpd[all.offset_of(batch.tile.point_at(pixel))]);
}

}  // namespace centerburst
