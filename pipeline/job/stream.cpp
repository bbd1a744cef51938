// Tile t goes to the rank t modulo their number. The work goes in rounds, each of which ends when
// the tiles in flight are written, so that a checkpoint can say that all tiles up to one are there.

#include "pipeline/job/stream.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "pipeline/job/tile_worker.hpp"

namespace centerburst {
namespace {

class Streamer {
 public:
  Streamer(const Stream& stream, Crew& crew, const Monitor& monitor)
      : stream_(stream),
        ranks_(stream.sharing.ranks),
        crew_(crew),
        pixels_(stream.plan.output.pixels),
        tiles_(pixels_, crew.tiling.tile),
        sample_(sample_of_pixels(volume(pixels_),
                                 stream.plan.program.inputs_per_pixel() * stream.files)),
        activity_(stream.subject.empty() ? "restoring" : "restoring " + stream.subject),
        progress_(monitor, activity_, ceil_div(volume(pixels_), ranks_.count())),
        workers_(
            std::min(crew.tiling.workers, ceil_div(tiles_.size() - ranks_.own(), ranks_.count()))),
        next_(ranks_.own()) {
    crew.workspaces.resize(crew.tiling.workers);
  }

  StreamTally run() {
    for (Index done = run_round(); done < tiles_.size(); done = run_round()) {
      if (stream_.sharing.checkpoint) stream_.sharing.checkpoint({tiles_.cell(), done});
    }
    return add_up();
  }

 private:
  /// Returns the first tile that some rank has not done.
  Index run_round() {
    constexpr Index out_of_memory = -1;
    const Stopwatch watch;
    const auto seconds = stream_.run.get<double>("checkpoint_seconds");
    std::string shortage = "another rank's GPU has too little memory free.";
    try {
      const Index count = std::ssize(workers_);
      if (count > 0) {
        run_workers(count, count,
                    [&](Index number, WorkQueue& /*queue*/) { work(number, watch, seconds); });
      }
    } catch (const DeviceMemoryError& error) {
      shortage = error.what();
      next_ = out_of_memory;
    }
    const Index done = std::ranges::min(ranks_.exchange_values<Index>(next_));
    if (done == out_of_memory) throw DeviceMemoryError(shortage);
    return done;
  }

  void work(Index number, const Stopwatch& round, double seconds) {
    try {
      enter_backend(stream_.backend_kind, stream_.run);
      TileWorker& worker = worker_at(number);
      for (bool has_time = true; has_time && !has_failed_;) {
        const Index next = next_.fetch_add(ranks_.count());
        if (next >= tiles_.size()) return;
        const Box tile = tiles_[next];
        if (stream_.sharing.earlier.cover(pixels_, tile)) {
          worker.recall(tile);
        } else {
          worker.restore(tile, next == 0);
          has_time = round.seconds() < seconds;
        }
        progress_.advance(volume(tile.extent));
      }
    } catch (...) {
      has_failed_ = true;
      throw;
    }
  }

  TileWorker& worker_at(Index number) {
    std::unique_ptr<TileWorker>& worker = workers_[number];
    if (worker) return *worker;
    const bool is_new = !crew_.workspaces[number];
    worker =
        std::make_unique<TileWorker>(stream_, sample_, tiles_.cell(), crew_.workspaces[number]);
    if (is_new && number == 0) worker->check_noise(tiles_.cell());
    return *worker;
  }

  [[nodiscard]] StreamTally add_up() const {
    StreamTally own;
    for (const auto& worker : workers_) worker->add_to(own);
    own.sums.workers = std::ssize(workers_);
    StreamTally total{.sums = {}, .sampled_zpds = {}, .tile_pixels = volume(tiles_.cell())};
    for (const StreamTally::Sums& sums : ranks_.exchange_values(own.sums)) total.sums += sums;
    total.sums.seconds /= static_cast<double>(total.sums.workers);
    const std::string zpds(reinterpret_cast<const char*>(own.sampled_zpds.data()),
                           own.sampled_zpds.size() * sizeof(Index));
    for (const std::string& bytes : ranks_.exchange(zpds)) {
      for (std::size_t at = 0; at < bytes.size(); at += sizeof(Index))
        std::memcpy(&total.sampled_zpds.emplace_back(), &bytes[at], sizeof(Index));
    }
    return total;
  }

  const Stream& stream_;
  const Ranks& ranks_;
  Crew& crew_;
  const Shape& pixels_;
  Grid tiles_;
  std::vector<Index> sample_;
  std::string activity_;
  Progress progress_;
  std::vector<std::unique_ptr<TileWorker>> workers_;
  std::atomic<Index> next_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace

StreamTally::Sums& StreamTally::Sums::operator+=(const Sums& other) {
  seconds += other.seconds;
  flagged += other.flagged;
  has_value |= other.has_value;
  validation += other.validation;
  if (other.cpu_trial.pixels > 0) cpu_trial = other.cpu_trial;
  workers += other.workers;
  earlier_pixels += other.earlier_pixels;
  return *this;
}

StreamTally stream_tiles(const Stream& stream, Crew& crew, const Monitor& monitor) {
  return Streamer(stream, crew, monitor).run();
}

}  // namespace centerburst
