#pragma once

#include "core/box.hpp"

namespace centerburst::report {

/// Cuts the pixels into equal blocks, each of which its first pixel stands for.
class Thinning {
 public:
  /// The blocks are as small as `most_blocks` allows.
  Thinning(const Shape& pixels, Index most_blocks);

  [[nodiscard]] const Shape& step() const { return step_; }
  [[nodiscard]] Index blocks() const { return volume(blocks_.extent); }
  [[nodiscard]] Index block_of(Shape pixel) const;
  /// Visits those first pixels that lie in `tile`.
  void for_each_kept(const Box& tile,
                     FunctionRef<void(Index block, const Shape& pixel)> visit) const;

 private:
  Shape step_;
  Box blocks_;
};

}  // namespace centerburst::report
