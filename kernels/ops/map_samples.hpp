#pragma once

#include "kernels/tap_matrix.hpp"
#include "kernels/views.hpp"

namespace centerburst::op {

/// x <- matrix x. The matrix outweighs a pixel, so each backend has a kernel of its own in which
/// several pixels share each weight. It sums differences from a block's pivot, in float32.
struct MapSamples {
  ConstantView<TapMatrix::Block> blocks;
  ConstantView<TapMatrix::Tap> taps;

  explicit MapSamples(const TapMatrix& matrix) : blocks(matrix.blocks), taps(matrix.taps) {}

  auto views() { return std::tie(blocks, taps); }
};

}  // namespace centerburst::op
