#pragma once

#include <map>

#include "core/ranks.hpp"
#include "core/thread_pool.hpp"
#include "pipeline/box_list.hpp"
#include "pipeline/survey/surveyor.hpp"
#include "pipeline/worker.hpp"

namespace centerburst::engine {

struct RunSettings {
  /// For device memory: the stream, and where the digest goes in place of the runner's own.
  CudaStream stream = nullptr;
  std::int32_t* digest = nullptr;
  Monitor monitor = {};
  /// For a plan that is fitted to stored sources.
  const Scratch* scratch = nullptr;
  /// Those that share the input. All of them make the same calls.
  Ranks ranks = {};
  TileObserver observer = {};
  /// Without this, `run.validate` counts as none.
  bool validates = true;
};

/// Moves tiles from a Source through a plan's kernels to a Sink, and checks them on the way. It
/// serves one caller and one stream at a time.
///
/// Each worker takes a tile all the way, with no queues between: reading, computing and writing
/// overlap because the workers are at different ones. An array in device memory is one tile.
class Runner {
 public:
  /// The plan is fitted, and must outlive this. All arrays of its runs lie in that kind of memory.
  explicit Runner(const Plan& plan, Memory memory = Memory::host);

  [[nodiscard]] Memory memory() const { return memory_; }

  /// Makes the workers for a result now. A run on arrays then allocates only to validate.
  void reserve(const Chain& chain);

  /// Computes the results that the sink wants. For device memory it only adds work to the stream,
  /// unless it validates.
  void run(const Source& input, Sink& sink, const RunSettings& settings = {});

  /// The same for a chain that makes a table.
  Tally run_source(const Chain& chain, Sink& sink, const RunSettings& settings);

  /// For a plan that is explored: restores just these boxes of a result, starting them in their
  /// order, for `observer` alone and without validation. None is larger than the chain's tiles.
  void run_boxes(const Chain& chain, const Source& input, const BoxList& boxes,
                 const TileObserver& observer, const Monitor& monitor) const;

  // Of the last run, and of all ranks.

  /// The times and validation of all results, and the counts of the spectra.
  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] Validation validation() const { return plan_.validation(tally_.validation); }
  /// Sorted.
  [[nodiscard]] const SampleNotes& notes() const { return notes_; }
  /// For device memory these two wait for the GPU. `words` is the run's RunSettings::digest.
  [[nodiscard]] Digest digest(const std::int32_t* words = nullptr) const;
  /// With all warnings.
  [[nodiscard]] CheckList checks(const std::int32_t* words = nullptr) const;

 private:
  /// A chain's workers. Its tiles shrink if the GPU has too little memory for them.
  struct ChainWorkers {
    Tiling tiling;
    /// Each is made by the thread that uses it.
    std::vector<std::unique_ptr<Worker>> workers = {};
    /// Whether tiles will not lie in place.
    bool copies_samples = true;
    bool copies_spectra = true;
    /// From the first run that has validated.
    std::optional<ValidationTally> noise = {};
  };

  ChainWorkers& workers_for(const Chain& chain);
  void cut_into_tiles(const Chain& chain, const Tiling& tiling, ChainWorkers& own) const;
  Worker& worker_at(const Chain& chain, ChainWorkers& own, Index number) const;
  bool shrink_tiles(const Chain& chain, const std::optional<Shape>& granule, const Ranks& ranks);

  Surveyor& surveyor();
  /// Decides about the input's sweeps. Returns where the verdicts lie, in the runner's kind of
  /// memory.
  std::span<const SweepVerdict> survey(const Source& input, Sink& sink,
                                       const RunSettings& settings);
  [[nodiscard]] std::byte* device_digest(const RunSettings& settings) const;

  Tally run_chain(const Chain& chain, const Source& source, Sink& sink, const RunSettings& settings,
                  Progress& progress);
  Tally run_tiles(const Chain& chain, const TileRoute& route, const Ranks& ranks,
                  Progress& progress);
  void collect_notes(const ChainWorkers& own, const Ranks& ranks);
  Tally add_up(ChainWorkers& own, Index workers, const TileRoute& route, const Ranks& ranks);

  const Plan& plan_;
  Memory memory_;
  std::map<const Chain*, ChainWorkers> chains_;
  /// As large as the hungriest chain needs.
  std::optional<ThreadPool> pool_;
  std::optional<Surveyor> surveyor_;
  /// Those of the present run, once it has them.
  std::span<const SweepVerdict> verdicts_;
  Tally tally_;
  SampleNotes notes_;
  Digest digest_;
  cuda::DeviceBuffer device_digest_{nullptr, nullptr};
};

}  // namespace centerburst::engine
