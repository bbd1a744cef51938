#pragma once

#include "core/ranks.hpp"
#include "pipeline/job/checkpoint.hpp"
#include "pipeline/job/monitor.hpp"
#include "pipeline/job/summary.hpp"
#include "pipeline/job/tiling.hpp"

namespace centerburst {

/// What a worker keeps from tile to tile, and from file to file.
struct Workspace {
  Workspace(const Backend& backend, const Program& program, const Shape& tile)
      : buffer(backend, program, tile), runner(backend.make_runner(tile)) {}

  BatchBuffer buffer;
  std::unique_ptr<TileRunner> runner;
  ReadScratch scratch;
};

/// The tiles, and a workspace for each worker that has run.
struct Crew {
  Tiling tiling;
  std::vector<std::unique_ptr<Workspace>> workspaces = {};
};

/// How a stream's tiles are shared with other ranks, and with earlier and later runs.
struct Sharing {
  Ranks ranks = {};
  DoneTiles earlier = {};
  /// Gives the flags of a tile among those, if they were kept.
  std::function<void(const Box&, std::uint32_t*)> recall_flags = {};
  /// All ranks call it together, every `run.checkpoint_seconds`.
  std::function<void(const DoneTiles&)> checkpoint = {};
};

struct Stream {
  const CubeReader& input;
  const Geometry& geometry;
  const CubePlan& plan;
  const Backend& backend;
  const Options& run;
  BackendKind backend_kind;
  TableReader read_table;
  /// Takes each finished batch, from any thread. It may change the results.
  std::function<void(const Batch&)> write;
  /// What is being made, for messages: empty for the spectra, and else such as "the phase".
  std::string subject;
  /// Over how many files the sample of validation is spread.
  Index files;
  const Sharing& sharing;
};

/// The CPU's time for a few pixels, on one thread.
struct CpuTrial {
  double seconds = 0;
  Index pixels = 0;
};

/// What the tiles added up to.
struct StreamTally {
  /// Plain data, which ranks exchange as bytes.
  struct Sums {
    Timings seconds;
    FlagCounts flagged;
    /// Whether any result is a number.
    bool has_value = false;
    ValidationTally validation;
    /// If the GPU did the work.
    CpuTrial cpu_trial;
    Index workers = 0;
    /// Those that an earlier run had done.
    Index earlier_pixels = 0;

    Sums& operator+=(const Sums& other);
  };

  Sums sums;
  /// Of the usable pixels in the sample.
  std::vector<Index> sampled_zpds;
  Index tile_pixels = 0;
};

/// Each worker takes a tile from the file, through its own runner and validation, to the output.
/// The steps overlap because the workers are at different ones. Every rank gets the tally of all.
StreamTally stream_tiles(const Stream& stream, Crew& crew, const Monitor& monitor);

}  // namespace centerburst
