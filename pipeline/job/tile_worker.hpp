#pragma once

#include "core/stopwatch.hpp"
#include "pipeline/job/stream.hpp"

namespace centerburst {

/// One thread's way with the tiles of a stream.
class TileWorker {
 public:
  /// `sample` has the numbers of the pixels to validate. `own` is made if it is null.
  TileWorker(const Stream& stream, const std::vector<Index>& sample, const Shape& tile,
             std::unique_ptr<Workspace>& own);

  void check_noise(const Shape& largest_tile);
  /// Counts a tile that an earlier run has done.
  void recall(const Box& tile);
  void restore(const Box& tile, bool is_first);
  void add_to(StreamTally& total) const;

 private:
  const Batch& prepare(const Box& tile);
  void inspect(const Batch& batch);
  void validate(const Batch& batch, Index pixel);
  /// That of the first sweep.
  void remember_zpd(const Batch& batch, Index pixel);

  Stopwatch watch_;
  const Stream& stream_;
  const Program& program_;
  const std::vector<Index>& sample_;
  std::string mode_;
  Workspace& workspace_;
  Validator validator_;
  StreamTally::Sums tally_;
  std::vector<Index> sampled_zpds_;
};

}  // namespace centerburst
