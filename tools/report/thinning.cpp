#include "tools/report/thinning.hpp"

#include <algorithm>
#include <functional>

namespace centerburst::report {
namespace {

/// An image on the page has no room for more.
constexpr Index most_blocks_a_side = 512;

}  // namespace

Thinning::Thinning(const Shape& pixels, Index most_blocks)
    : step_(pixels), blocks_(Box::whole(pixels)) {
  for (Index side = most_blocks_a_side;; --side) {
    for (std::size_t axis = 0; axis < pixels.size(); ++axis) {
      step_[axis] = ceil_div(pixels[axis], side);
      blocks_.extent[axis] = ceil_div(pixels[axis], step_[axis]);
    }
    if (blocks() <= most_blocks) return;
  }
}

Index Thinning::block_of(Shape pixel) const {
  std::ranges::transform(pixel, step_, pixel.begin(), std::divides<>());
  return blocks_.offset_of(pixel);
}

void Thinning::for_each_kept(const Box& tile,
                             FunctionRef<void(Index block, const Shape& pixel)> visit) const {
  Box kept = tile;
  for (std::size_t axis = 0; axis < step_.size(); ++axis) {
    kept.start[axis] = ceil_div(tile.start[axis], step_[axis]);
    kept.extent[axis] =
        ceil_div(tile.start[axis] + tile.extent[axis], step_[axis]) - kept.start[axis];
  }
  if (volume(kept.extent) == 0) return;
  for_each_point(kept, [&](const Shape& block) {
    Shape pixel = block;
    std::ranges::transform(block, step_, pixel.begin(), std::multiplies<>());
    visit(blocks_.offset_of(block), pixel);
  });
}

}  // namespace centerburst::report
