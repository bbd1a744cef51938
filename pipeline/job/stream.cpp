#include "pipeline/job/stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "pipeline/job/compute_times.hpp"

namespace centerburst {
namespace {

class Worker {
 public:
  Worker(const Stream& stream, const std::vector<Index>& sample)
      : stream_(stream),
        program_(stream.plan.program),
        sample_(sample),
        mode_(stream.run.get<std::string>("validate")),
        buffer_(stream.backend, program_, stream.tiling.tile),
        runner_(stream.backend.make_runner(stream.tiling.tile)),
        validator_(stream.plan, stream.run.get<double>("tolerance")) {
    tally_.seconds.setup = watch_.lap();
  }

  void check_noise() {
    if (mode_ == "none") return;
    validator_.check_noise(*runner_, buffer_, stream_.tiling.tile,
                           [&](const Box& tile) { prepare(tile); });
    tally_.seconds.validate += watch_.lap();
  }

  void restore(const Box& tile, bool is_first) {
    const Batch& batch = prepare(tile);
    stream_.input.read(stream_.geometry.samples_of(program_.region(0, tile)), buffer_.samples(),
                       scratch_);
    tally_.seconds.read += watch_.lap();
    tally_.seconds.runner += runner_->run(batch);
    watch_.lap();
    inspect(batch);
    if (is_first && mode_ != "none" && stream_.backend_kind == BackendKind::cuda &&
        stream_.subject.empty())
      tally_.cpu_trial = try_on_cpu(stream_, batch);
    tally_.seconds.validate += watch_.lap();
    stream_.write(batch);
    tally_.seconds.write += watch_.lap();
  }

  void add_to(StreamTally& total) const {
    total.seconds += tally_.seconds;
    total.flagged += tally_.flagged;
    total.has_value |= tally_.has_value;
    total.validation += validator_.tally();
    std::ranges::copy(tally_.sampled_zpds, std::back_inserter(total.sampled_zpds));
    if (tally_.cpu_trial.pixels > 0) total.cpu_trial = tally_.cpu_trial;
  }

 private:
  const Batch& prepare(const Box& tile) {
    return buffer_.prepare(tile, stream_.geometry.interleave(program_.region(0, tile).extent),
                           stream_.read_table);
  }

  void inspect(const Batch& batch) {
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

  void validate(const Batch& batch, Index pixel) {
    Shape position = batch.tile.point_at(pixel);
    const Signal& output = stream_.plan.output;
    if (output.is_averaged) position = without_axis(position, *output.sweep_axis);
    validator_.check(batch, pixel,
                     fmt::format("pixel [{}]{}{}", fmt::join(position, ", "),
                                 stream_.subject.empty() ? "" : " of ", stream_.subject));
  }

  /// That of the first sweep.
  void remember_zpd(const Batch& batch, Index pixel) {
    const Box all = program_.region(program_.zpd_level, batch.tile);
    tally_.sampled_zpds.push_back(batch.zpd[all.offset_of(batch.tile.point_at(pixel))]);
  }

  Stopwatch watch_;
  const Stream& stream_;
  const Program& program_;
  const std::vector<Index>& sample_;
  std::string mode_;
  BatchBuffer buffer_;
  std::unique_ptr<TileRunner> runner_;
  Validator validator_;
  ReadScratch scratch_;
  StreamTally tally_;
};

}  // namespace

StreamTally stream_tiles(const Stream& stream, const Monitor& monitor) {
  const Shape& shape = stream.plan.output.pixels;
  const Grid tiles(shape, stream.tiling.tile);
  const std::vector<Index> sample =
      sample_of_pixels(volume(shape), stream.plan.program.inputs_per_pixel());
  const std::string activity = stream.subject.empty() ? "restoring" : "restoring " + stream.subject;
  Progress progress(monitor, activity, volume(shape));
  StreamTally total;
  std::mutex total_mutex;
  run_workers(stream.tiling.workers, tiles.size(), [&](Index number, WorkQueue& queue) {
    Worker worker(stream, sample);
    if (number == 0) worker.check_noise();
    while (const auto next = queue.next()) {
      const Box tile = tiles[*next];
      worker.restore(tile, *next == 0);
      progress.advance(volume(tile.extent));
    }
    const std::scoped_lock lock(total_mutex);
    worker.add_to(total);
  });
  total.seconds /= static_cast<double>(stream.tiling.workers);
  return total;
}

}  // namespace centerburst
