#pragma once

#include "pipeline/held_array.hpp"
#include "tools/results/result_tiles.hpp"

namespace centerburst {

/// Results that are there already: in a file, in host memory or on a GPU.
class ResultArrays final : public ResultTiles {
 public:
  /// Each has all pixel axes, and then one more.
  struct Arrays {
    /// Of float32. Null leaves them out of the tiles.
    std::shared_ptr<const Source> values;
    /// Null stands for no flag at all, and for no ZPDs.
    std::shared_ptr<const Source> flags;
    std::shared_ptr<const Source> zpds;
  };

  /// Its visits take up to `memory_bytes`, or what one pixel or one packed block does.
  ResultArrays(Arrays arrays, const Shape& pixels, Index threads, Index memory_bytes);

  [[nodiscard]] Shape tile() const override { return tile_; }
  void visit(const BoxList& boxes, const Monitor& monitor, const Visitor& visitor) const override;
  [[nodiscard]] std::unique_ptr<const ResultTiles> shortcut(
      const std::optional<BandMeasure>& measure) const override;

 private:
  Arrays arrays_;
  Shape pixels_;
  Index threads_;
  Index memory_bytes_;
  /// Of `values`, for each pixel.
  Index row_bytes_ = 0;
  Shape tile_;
  Index workers_;
};

}  // namespace centerburst
