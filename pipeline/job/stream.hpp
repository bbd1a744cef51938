#pragma once

#include "pipeline/job/monitor.hpp"
#include "pipeline/job/summary.hpp"
#include "pipeline/job/tiling.hpp"

namespace centerburst {

struct Stream {
  const CubeReader& input;
  const Geometry& geometry;
  const CubePlan& plan;
  const Backend& backend;
  const Tiling& tiling;
  const Options& run;
  BackendKind backend_kind;
  TableReader read_table;
  /// Takes each finished batch, from any thread. It may change the results.
  std::function<void(const Batch&)> write;
  /// What is being made, for messages: empty for the spectra, and else such as "the phase".
  std::string subject;
};

/// The CPU's time for a few pixels, on one thread.
struct CpuTrial {
  double seconds = 0;
  Index pixels = 0;
};

/// What the tiles added up to.
struct StreamTally {
  Timings seconds;
  FlagCounts flagged;
  /// Whether any result is a number.
  bool has_value = false;
  ValidationTally validation;
  /// Of the usable pixels in the sample.
  std::vector<Index> sampled_zpds;
  /// If the GPU did the work.
  CpuTrial cpu_trial;
};

/// Each worker takes a tile from the file, through its own runner and validation, to the output.
/// The steps overlap because the workers are at different ones.
StreamTally stream_tiles(const Stream& stream, const Monitor& monitor);

}  // namespace centerburst
