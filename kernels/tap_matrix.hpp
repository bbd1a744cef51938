#pragma once

// Resampling as a matrix, which stages work out once and backends apply to every pixel.

#include <cstdint>
#include <span>
#include <vector>

#include "core/index.hpp"
#include "kernels/portable.hpp"

namespace centerburst {

/// A matrix whose rows each add up to 1, in blocks of rows that are 0 outside a range of columns.
struct TapMatrix {
  static constexpr int block_rows = 16;

  /// One column of a block.
  struct alignas(64) Tap {
    Registers<float, block_rows> weights;
  };

  struct alignas(16) Block {
    std::int32_t first_column;
    std::int32_t columns;
    /// The column that weighs most.
    std::int32_t pivot;
    std::int32_t first_tap;
  };

  using ExactTap = Registers<double, block_rows>;

  /// Appends a block, without the columns at its ends that are negligible.
  void add_block(Index first_column, std::span<const ExactTap> all);

  std::vector<Block> blocks;
  std::vector<Tap> taps;
};

/// From values at ascending `positions`, six or more, to `count` samples at 0, 1, ..., through the
/// quintic spline that has no break at the two positions next to either end.
TapMatrix interpolate_by_spline(std::span<const double> positions, Index count);
/// What that takes.
Index spline_matrix_bytes(Index count);

/// From values at any `positions` to as many samples at 0, 1, ..., by the damped fit of sinc
/// functions that stages/reference_fits.hpp defines.
TapMatrix fit_sincs(const std::vector<double>& positions, double damping);

}  // namespace centerburst
