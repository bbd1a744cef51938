#pragma once

#include "datasets/spectra_file.hpp"
#include "pipeline/job/monitor.hpp"
#include "pipeline/job/summary.hpp"
#include "pipeline/job/tiling.hpp"

namespace centerburst {

struct Stream {
  const CubeReader& input;
  const Geometry& geometry;
  const Plan& plan;
  const Backend& backend;
  const Tiling& tiling;
  const Options& run;
  const SpectraFile& output;
};

/// What the tiles added up to. Seconds are summed over the workers.
struct StreamTally {
  Timings seconds;
  FlagCounts flagged;
  ValidationTally validation;
  /// Of the usable pixels in the sample.
  std::vector<Index> sampled_zpds;
  /// The samples of some of them, a row each, on which another backend can be timed.
  std::vector<std::byte> sampled_rows;
};

/// Each worker takes a tile from the file, through its own runner and validation, to the output.
/// The steps overlap because the workers are at different ones.
StreamTally stream_tiles(const Stream& stream, const Monitor& monitor);

}  // namespace centerburst
