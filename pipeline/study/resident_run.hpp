#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "pipeline/backends.hpp"
#include "pipeline/batch_buffer.hpp"
#include "pipeline/geometry.hpp"

namespace centerburst {

/// What the first pixels of an output are made from, in host memory.
struct ResidentCube {
  const Geometry& geometry;
  /// Of those pixels.
  Shape extent;
  /// The samples that they need, laid out as in the file.
  std::vector<std::byte> samples;
  TableReader read_table;
};

/// Some of those pixels, cut into tiles in the memory that suits a backend.
class ResidentTiles {
 public:
  /// `plan` must outlive this.
  ResidentTiles(BackendKind kind, const Backend& backend, const Options& run, const CubePlan& plan,
                const ResidentCube& cube, const Shape& extent);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const Batch& operator[](Index tile) const { return buffers_[tile].batch(); }
  /// The batch that holds a pixel, and the pixel's number in it.
  [[nodiscard]] std::pair<const Batch&, Index> find(const Shape& position) const;
  /// The time that copying the cube took, which a caller that holds its data there would not pay.
  [[nodiscard]] double filling_seconds() const { return filling_seconds_; }
  /// How many runners keep the backend busy.
  [[nodiscard]] Index workers() const { return workers_; }

 private:
  Grid grid_;
  Index workers_;
  double filling_seconds_ = 0;
  HostBuffer memory_{nullptr, nullptr};
  std::deque<BatchBuffer> buffers_;
};

/// Restores such tiles on several runners at once.
class ResidentRun {
 public:
  /// Both must outlive this.
  ResidentRun(const Backend& backend, const ResidentTiles& tiles);

  /// Returns the runners' seconds, summed.
  RunnerSeconds run(Index workers);
  RunnerSeconds run() { return run(tiles_.workers()); }

 private:
  const ResidentTiles& tiles_;
  std::vector<std::unique_ptr<TileRunner>> runners_;
};

}  // namespace centerburst
