#include "pipeline/job/stream.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/parallel.hpp"
#include "core/stopwatch.hpp"

namespace centerburst {
namespace {

/// Kept outside the memory budget, within the allowance for the program itself.
constexpr Index sampled_rows_bytes = 2 * mebibyte;

class Worker {
 public:
  Worker(const Stream& stream, const std::vector<Index>& sample)
      : stream_(stream),
        program_(stream.plan.program()),
        sample_(sample),
        mode_(stream.run.get<std::string>("validate")),
        buffer_(stream.backend, program_, volume(stream.tiling.tile)),
        runner_(stream.backend.make_runner(buffer_.capacity())),
        validator_(stream.plan, stream.run.get<double>("tolerance")) {
    tally_.seconds.setup = watch_.lap();
  }

  void check_noise() {
    if (mode_ == "none") return;
    validator_.check_noise(*runner_, buffer_, stream_.geometry.interleave(stream_.tiling.tile) > 1);
    tally_.seconds.validate += watch_.lap();
  }

  void restore(const Box& tile) {
    stream_.input.read(stream_.geometry.samples_of(tile), buffer_.samples(), scratch_);
    tally_.seconds.read += watch_.lap();

    const Batch batch =
        buffer_.batch(0, volume(tile.extent), stream_.geometry.interleave(tile.extent));
    tally_.seconds.runner += runner_->run(batch);
    watch_.lap();

    inspect(tile, batch);
    tally_.seconds.validate += watch_.lap();

    stream_.output.write(tile, batch.spectra, batch.zpd, batch.flags);
    tally_.seconds.write += watch_.lap();
  }

  void add_to(StreamTally& total) const {
    const Timings& own = tally_.seconds;
    total.seconds.setup += own.setup;
    total.seconds.read += own.read;
    total.seconds.runner += own.runner;
    total.seconds.validate += own.validate;
    total.seconds.write += own.write;
    total.flagged += tally_.flagged;
    total.validation += validator_.tally();
    std::ranges::copy(tally_.sampled_zpds, std::back_inserter(total.sampled_zpds));
    std::ranges::copy(tally_.sampled_rows, std::back_inserter(total.sampled_rows));
  }

 private:
  void inspect(const Box& tile, const Batch& batch) {
    for (Index pixel = 0; pixel < batch.pixels; ++pixel) tally_.flagged.count(batch.flags[pixel]);
    const Shape& shape = stream_.geometry.pixel_shape;
    const auto validate = [&](Index pixel, Index number) {
      validator_.check(batch, pixel,
                       fmt::format("pixel [{}]", fmt::join(unravel(number, shape), ", ")));
    };
    for_each_run(Box::whole(shape), tile, [&](const Run& run) {
      for (Index i = 0; mode_ == "all" && i < run.length; ++i)
        validate(run.target + i, run.source + i);
      for (auto number = std::ranges::lower_bound(sample_, run.source);
           number != sample_.end() && *number < run.source + run.length; ++number) {
        const Index pixel = run.target + *number - run.source;
        if (mode_ == "sample") validate(pixel, *number);
        if ((batch.flags[pixel] & flag::unusable) == 0)
          remember(batch, pixel, number - sample_.begin());
      }
    });
  }

  void remember(const Batch& batch, Index pixel, Index place_in_sample) {
    tally_.sampled_zpds.push_back(batch.zpd[pixel]);
    if (place_in_sample * program_.input_bytes() >= sampled_rows_bytes) return;
    const Index width = bytes_of(program_.sample_type);
    const Index column = pixel % batch.interleave;
    const std::byte* sample =
        buffer_.samples() + (pixel - column) * program_.input_bytes() + column * width;
    for (Index i = 0; i < program_.samples; ++i, sample += batch.interleave * width) {
      tally_.sampled_rows.insert(tally_.sampled_rows.end(), sample, sample + width);
    }
  }

  Stopwatch watch_;
  const Stream& stream_;
  const Program& program_;
  const std::vector<Index>& sample_;
  std::string mode_;
  BatchBuffer buffer_;
  std::unique_ptr<Runner> runner_;
  Validator validator_;
  ReadScratch scratch_;
  StreamTally tally_;
};

}  // namespace

StreamTally stream_tiles(const Stream& stream, const Monitor& monitor) {
  const Index pixels = volume(stream.geometry.pixel_shape);
  const Grid tiles(stream.geometry.pixel_shape, stream.tiling.tile);
  const std::vector<Index> sample = sample_of_pixels(pixels);
  Progress progress(monitor, "restoring", pixels);
  StreamTally total;
  std::mutex total_mutex;

  run_workers(stream.tiling.workers, tiles.size(), [&](Index number, WorkQueue& queue) {
    Worker worker(stream, sample);
    if (number == 0) worker.check_noise();
    while (const auto next = queue.next()) {
      const Box tile = tiles[*next];
      worker.restore(tile);
      progress.advance(volume(tile.extent));
    }
    const std::scoped_lock lock(total_mutex);
    worker.add_to(total);
  });
  return total;
}

}  // namespace centerburst
