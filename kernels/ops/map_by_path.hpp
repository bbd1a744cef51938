#pragma once

#include "kernels/ops/path_number.hpp"
#include "kernels/row_buffers.hpp"
#include "kernels/tap_matrix.hpp"

namespace centerburst::op {

/// A Reorder and a MapSamples, with the order and the matrix of the pixel's own path. The rows are
/// Precise.
struct MapByPath {
  /// Path after path, each with as many as the others.
  ConstantView<std::int32_t> orders;
  ConstantView<TapMatrix::Block> blocks;
  ConstantView<TapMatrix::Tap> taps;
  PathNumber path;
  int samples;

  auto views() { return std::tie(orders, blocks, taps, path.table); }
  static Index output_width(Index input_width) { return input_width; }
  [[nodiscard]] int taps_per_value() const { return taps.size / blocks.size; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    constexpr int block_rows = TapMatrix::block_rows;
    const int block_count = (samples + block_rows - 1) / block_rows;
    const Index number = path.of(pixel);
    const std::int32_t* order = orders.data + number * samples;
    for (int start = 0; start < rows.input_width; start += samples) {
      const Precise* x = rows.in<Precise>(pixel) + start;
      Precise* out = rows.out<Precise>(pixel) + start;
      Team::each(block_count, [&](int own) {
        const TapMatrix::Block block = blocks[number * block_count + own];
        const Precise level = x[order[block.pivot]];
        Registers<float, block_rows> sums{};
        for (int column = 0; column < block.columns; ++column) {
          const auto value =
              static_cast<float>(difference(x[order[block.first_column + column]], level));
          const TapMatrix::Tap& tap = taps[block.first_tap + column];
          unrolled<block_rows>([&](int row) { sums[row] += tap.weights[row] * value; });
        }
        const int first = own * block_rows;
        unrolled<block_rows>([&](int row) {
          if (first + row < samples) out[first + row] = level + sums[row];
        });
      });
    }
  }
};

}  // namespace centerburst::op
