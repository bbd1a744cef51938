#include "pipeline/runner.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>
#include <numeric>

#include "core/limits.hpp"

namespace centerburst::engine {

Runner::Runner(const Plan& plan, Memory memory)
    : plan_(plan), memory_(memory), digest_(plan.empty_digest()) {
  if (memory == Memory::host) return;
  if (volume(plan.geometry().pixel_shape) > limits::tile_inputs)
    fail(ErrorKind::input, "an input in device memory may have {} pixels. Run it in parts.",
         limits::tile_inputs);
  device_digest_ = cuda::allocate_on_device(digest_.device_bytes(), digest_.as_on_device().data());
}

void Runner::reserve(const Chain& chain) {
  if (plan_.surveys_input()) surveyor();
  ChainWorkers& own = workers_for(chain);
  for (;;) {
    try {
      return pool_->on_each_worker(own.tiling.workers,
                                   [&](Index number) { worker_at(chain, own, number); });
    } catch (const DeviceMemoryError&) {
      if (!shrink_tiles(chain, {}, {})) throw;
    }
  }
}

void Runner::run(const Source& input, Sink& sink, const RunSettings& settings) {
  Index pixels = 0;
  for (const Chain& chain : plan_.results())
    pixels += sink.wants(chain.part()) ? volume(plan_.setup(chain).pixels) : 0;
  Progress progress(settings.monitor, "restoring", ceil_div(pixels, settings.ranks.count()));

  tally_ = {};
  notes_ = {};
  verdicts_ = {};
  for (const Chain& chain : plan_.results()) {
    if (!sink.wants(chain.part())) continue;
    const Tally tally =
        run_chain(chain, chain.source ? *chain.source : input, sink, settings, progress);
    if (chain.part() == Part::spectra) {
      tally_ = tally;
      tally_.spectra_seconds = tally.seconds.tiles.compute;
    } else {
      tally_.seconds += tally.seconds;
      tally_.validation.include(tally.validation);
    }
    // Each chain on a stored source has the whole budget.
    if (!plan_.is_for_arrays() && plan_.results().size() > 1) chains_.clear();
  }
}

Tally Runner::run_source(const Chain& chain, Sink& sink, const RunSettings& settings) {
  const std::string activity = "restoring " + chain.subject;
  Progress progress(settings.monitor, activity, volume(chain.output.pixels));
  return run_chain(chain, *chain.source, sink, settings, progress);
}

void Runner::run_boxes(const Chain& chain, const Source& input, const BoxList& boxes,
                       const TileObserver& observer, const Monitor& monitor) const {
  if (boxes.count == 0) return;
  const Tiling tiling{std::min(plan_.setup(chain).tiling.workers, boxes.count), boxes.extent};
  ChainWorkers own{tiling};
  own.workers.resize(tiling.workers);
  own.copies_samples = own.copies_spectra = false;

  ArraySink nowhere;
  const Source& source = chain.source ? *chain.source : input;
  const std::span<const SweepVerdict> verdicts = plan_.source_surveys().verdicts(chain.array);
  Progress progress(monitor, "restoring", boxes.count);
  ThreadPool(tiling.workers).for_each(boxes.count, [&](Index number, Index box) {
    monitor.stop_if_cancelled();
    Worker& worker = worker_at(chain, own, number);
    const TileObserver observe = [&](const Tile& tile) { observer(worker.with_host_tables(tile)); };
    worker.restore(boxes.at(box),
                   {source, nowhere, nullptr, nullptr, &observe, verdicts, verdicts});
    progress.advance(1);
  });
  source.release_mapping();
}

Digest Runner::digest(const std::int32_t* words) const {
  return memory_ == Memory::host
             ? digest_
             : digest_.read_from_device(
                   words != nullptr ? static_cast<const void*>(words) : device_digest_.get(),
                   plan_.processor().gpu());
}

CheckList Runner::checks(const std::int32_t* words) const {
  const Digest own = digest(words);
  return plan_.checks(
      own,
      memory_ == Memory::host ? tally_.census : own.census(plan_.spectra().program.even_samples),
      notes_);
}

Runner::ChainWorkers& Runner::workers_for(const Chain& chain) {
  const auto [entry, is_new] = chains_.try_emplace(&chain);
  ChainWorkers& own = entry->second;
  if (!is_new) return own;
  const ChainSetup& setup = plan_.setup(chain);
  cut_into_tiles(chain, memory_ == Memory::device ? Tiling{1, setup.pixels} : setup.tiling, own);
  const Index threads = own.tiling.workers + own.tiling.noise_workers;
  if (!pool_ || pool_->workers() < threads) pool_.emplace(threads);
  return own;
}

void Runner::cut_into_tiles(const Chain& chain, const Tiling& tiling, ChainWorkers& own) const {
  own.tiling = tiling;
  own.workers.clear();
  own.workers.resize(tiling.workers);
  if (!plan_.is_for_arrays() && memory_ == Memory::host) return;
  const Shape& pixels = plan_.setup(chain).pixels;
  const auto samples_of = [&](const Box& box) {
    return plan_.geometry().samples_of(chain.program.region(0, box));
  };
  const Shape all_samples = samples_of(Box::whole(pixels)).extent;
  const Grid tiles(pixels, tiling.tile);
  own.copies_spectra = !is_contiguous(tiles[0], pixels);
  own.copies_samples = false;
  for (Index number = 0; number < tiles.size() && !own.copies_samples; ++number)
    own.copies_samples = !is_contiguous(samples_of(tiles[number]), all_samples);
}

Worker& Runner::worker_at(const Chain& chain, ChainWorkers& own, Index number) const {
  plan_.processor().make_current();
  std::unique_ptr<Worker>& worker = own.workers[number];
  if (worker) return *worker;
  auto made = std::make_unique<Worker>(plan_, chain, own.tiling.tile, memory_);
  made->reserve(own.copies_samples, own.copies_spectra);
  return *(worker = std::move(made));
}

/// Halves the tiles and the workers. Returns false if neither can be.
bool Runner::shrink_tiles(const Chain& chain, const std::optional<Shape>& granule,
                          const Ranks& ranks) {
  if (memory_ == Memory::device) return false;
  ChainWorkers& own = chains_.at(&chain);
  Tiling tiling = own.tiling;
  const Shape& pixels = plan_.setup(chain).pixels;
  const Shape smaller =
      grow_cell(pixels, granule.value_or(Shape(pixels.size(), 1)), volume(tiling.tile) / 2);
  const bool has_smaller = volume(smaller) < volume(tiling.tile);
  const bool can_shrink =
      has_smaller || std::ranges::max(ranks.exchange_values(tiling.workers)) > 1;
  if (has_smaller) tiling.tile = smaller;
  tiling.workers = ceil_div(tiling.workers, 2);
  tiling.noise_workers = 0;
  cut_into_tiles(chain, tiling, own);
  return can_shrink;
}

Surveyor& Runner::surveyor() {
  plan_.processor().make_current();
  if (surveyor_) return *surveyor_;
  return surveyor_.emplace(
      plan_.chains(), 0, plan_.processor(),
      [&](Index table, const Box& pixels, std::byte* rows) {
        plan_.table(table).read(pixels, rows);
      },
      plan_.source_surveys().views());
}

std::span<const SweepVerdict> Runner::survey(const Source& input, Sink& sink,
                                             const RunSettings& settings) {
  const std::span<SweepVerdict> on_host = digest_.verdicts;
  if (memory_ == Memory::host) {
    if (plan_.surveys_input()) {
      surveyor().survey(input, on_host, &*pool_);
    } else {
      std::ranges::copy(plan_.source_surveys().verdicts(0), on_host.begin());
    }
    sink.take_verdicts(on_host);
    return on_host;
  }
  auto* verdicts =
      reinterpret_cast<SweepVerdict*>(device_digest(settings) + digest_.verdicts_offset());
  void* slips = sink.wants(Part::slips) ? sink.place(Part::slips, Box::whole({std::ssize(on_host)}))
                                        : nullptr;
  if (plan_.surveys_input()) {
    surveyor().enqueue(input.resident().value(), verdicts, static_cast<float*>(slips),
                       settings.stream);
  } else {
    cuda::enqueue_bytes(plan_.source_surveys().verdicts(0).data(), verdicts,
                        std::ssize(std::as_bytes(on_host)), settings.stream);
  }
  if (plan_.validate() != Validate::none) {
    cuda::enqueue_bytes(verdicts, on_host.data(), std::ssize(std::as_bytes(on_host)),
                        settings.stream);
    cuda::wait_for(settings.stream);
  }
  return {verdicts, on_host.size()};
}

std::byte* Runner::device_digest(const RunSettings& settings) const {
  return settings.digest != nullptr ? reinterpret_cast<std::byte*>(settings.digest)
                                    : device_digest_.get();
}

Tally Runner::run_chain(const Chain& chain, const Source& source, Sink& sink,
                        const RunSettings& settings, Progress& progress) {
  const Ranks& ranks = settings.ranks;
  const Tiling& tiling = plan_.setup(chain).tiling;
  Stopwatch watch;
  std::unique_ptr<Source> unpacked;
  if (tiling.unpack != Tiling::Unpack::no) {
    // A GPU starts meanwhile. Other backends' tables wait for the unpacking's memory.
    const Index jobs = plan_.processor().kind() == BackendKind::cuda ? 2 : 1;
    ThreadPool(jobs).on_each_worker(jobs, [&](Index job) {
      if (job > 0) return static_cast<void>(plan_.backend(chain));
      unpacked = settings.scratch->unpack(source, tiling.unpack == Tiling::Unpack::to_disk,
                                          tiling.unpack_workers, settings.monitor);
    });
  }
  const double unpack_seconds = unpacked ? watch.lap() : 0;
  std::ignore = plan_.backend(chain);
  const double start_seconds = watch.lap();

  ChainWorkers& own = workers_for(chain);
  // The ranks need one grid, and the smallest tile fits all their budgets.
  if (ranks.count() > 1)
    own.tiling.tile = std::ranges::min(ranks.exchange_values(own.tiling.tile), {}, volume);

  TileRoute route{unpacked ? *unpacked : source, sink, settings.stream};
  route.validates = settings.validates && plan_.validate() != Validate::none;
  if (chain.source) {
    route.verdicts = route.host_verdicts = plan_.source_surveys().verdicts(chain.array);
  } else if (plan_.surveyed_sweeps() > 0) {
    if (verdicts_.empty()) verdicts_ = survey(route.source, sink, settings);
    route.verdicts = verdicts_;
    route.host_verdicts = digest_.verdicts;
  }
  const double survey_seconds = route.verdicts.empty() ? 0 : watch.lap();
  if (&chain == &plan_.spectra()) {
    route.digest = memory_ == Memory::host
                       ? digest_.words.data()
                       : reinterpret_cast<std::int32_t*>(device_digest(settings));
    if (settings.observer) route.observer = &settings.observer;
    std::ranges::fill(digest_.words, -1);
  }
  for (;;) {
    try {
      Tally tally = run_tiles(chain, route, ranks, progress);
      watch.lap();
      source.release_mapping();
      tally.seconds.read += watch.lap();
      tally.seconds.unpack = unpack_seconds;
      tally.seconds.survey = survey_seconds;
      tally.seconds.setup += start_seconds;
      return tally;
    } catch (const DeviceMemoryError&) {
      if (!shrink_tiles(chain, sink.granule(chain.part()), ranks)) throw;
    }
  }
}

// Tile t goes to the rank t modulo their number. The work goes in rounds, each of which ends when
// the tiles in flight are written, so that a checkpoint can say that all tiles up to one are there.
Tally Runner::run_tiles(const Chain& chain, const TileRoute& route, const Ranks& ranks,
                        Progress& progress) {
  ChainWorkers& own = chains_.at(&chain);
  const Shape& pixels = plan_.setup(chain).pixels;
  const Grid tiles(pixels, own.tiling.tile);
  const DoneTiles earlier = route.sink.earlier_tiles(chain.part());
  const Index workers =
      std::min(own.tiling.workers, ceil_div(tiles.size() - ranks.own(), ranks.count()));
  const double round_seconds = plan_.is_for_arrays()
                                   ? std::numeric_limits<double>::infinity()
                                   : plan_.processor().run().get<double>("checkpoint_seconds");
  std::atomic<Index> next = ranks.own();
  std::atomic<bool> has_failed = false;
  Stopwatch round;
  // A tally for each job that is still to be done. Workers without tiles are the first to get one.
  const bool checks_noise = route.validates && !own.noise && workers > 0;
  std::vector<ValidationTally> noise(checks_noise ? noise_jobs(chain.program) : 0);
  const auto threads = [&] { return workers + (noise.empty() ? 0 : own.tiling.noise_workers); };

  const auto take_noise = [&](Index number) {
    std::optional<Worker> without_tiles;
    if (number >= workers) {
      plan_.processor().make_current();
      without_tiles.emplace(plan_, chain, Shape(pixels.size(), 1), Memory::host);
    }
    Worker& worker = without_tiles ? *without_tiles : worker_at(chain, own, number);
    for (Index job = (number + threads() - workers) % threads();
         job < std::ssize(noise) && !has_failed; job += threads())
      noise[job] = worker.check_noise(job, route.host_verdicts);
  };
  const auto take_tiles = [&](Index number) {
    Worker& worker = worker_at(chain, own, number);
    for (bool has_time = true; has_time && !has_failed;) {
      const Index tile = next.fetch_add(ranks.count());
      if (tile >= tiles.size()) return;
      const Box box = tiles[tile];
      if (earlier.cover(pixels, box)) {
        worker.recall(box, route);
      } else {
        worker.restore(box, route);
        has_time = round.seconds() < round_seconds;
      }
      progress.advance(volume(box.extent));
    }
  };
  const auto work = [&](Index number) {
    try {
      if (!noise.empty()) take_noise(number);
      if (number < workers) take_tiles(number);
    } catch (...) {
      has_failed = true;
      throw;
    }
  };
  // Returns the first tile that some rank has not done.
  const auto run_round = [&] {
    constexpr Index out_of_memory = -1;
    round.lap();
    try {
      pool_->on_each_worker(threads(), work);
    } catch (const DeviceMemoryError&) {
      std::ignore = ranks.exchange_values(out_of_memory);
      throw;
    }
    if (!noise.empty())
      own.noise = std::accumulate(
          noise.begin(), noise.end(), ValidationTally(),
          [](ValidationTally sum, const ValidationTally& job) { return sum += job; });
    noise.clear();
    if (ranks.count() == 1) return next.load();
    const Index done = std::ranges::min(ranks.exchange_values(next.load()));
    if (done == out_of_memory)
      throw DeviceMemoryError("another rank's GPU has too little memory free");
    return done;
  };

  for (const auto& worker : own.workers) {
    if (worker) worker->forget_run();
  }
  for (Index done = run_round(); done < tiles.size(); done = run_round())
    route.sink.checkpoint(chain.part(), {tiles.cell(), done});
  if (chain.part() == Part::spectra && route.validates) collect_notes(own, ranks);
  return add_up(own, workers, route, ranks);
}

void Runner::collect_notes(const ChainWorkers& own, const Ranks& ranks) {
  for (const auto& worker : own.workers) {
    if (worker) notes_ += worker->notes();
  }
  notes_.share(ranks);
  notes_.sort();
}

Tally Runner::add_up(ChainWorkers& own, Index workers, const TileRoute& route, const Ranks& ranks) {
  Tally total;
  bool has_value = false;
  for (Index number = 0; number < workers; ++number) {
    total += own.workers[number]->tally();
    has_value |= own.workers[number]->has_value();
  }
  if (own.noise) total.validation += *own.noise;
  if (route.digest != nullptr) digest_.words.front() = has_value ? 1 : 0;

  if (ranks.count() > 1) {
    const std::vector<Tally> tallies = ranks.exchange_values(total);
    total = {};
    for (const Tally& tally : tallies) total += tally;
    // A rank has the words of its own pixels, and less elsewhere.
    std::vector<std::int32_t>& words = digest_.words;
    std::vector<std::int32_t> others(words.size());
    for (const std::string& bytes : ranks.exchange(
             {reinterpret_cast<const char*>(words.data()), words.size() * sizeof words[0]})) {
      std::memcpy(others.data(), bytes.data(), bytes.size());
      std::ranges::transform(words, others, words.begin(), std::ranges::max);
    }
  }
  total.seconds /= static_cast<double>(total.workers);
  total.tile_pixels = volume(own.tiling.tile);
  return total;
}

}  // namespace centerburst::engine
