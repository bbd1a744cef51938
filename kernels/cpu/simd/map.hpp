#pragma once

// A MapKernel: the lanes hold a block's rows, and each tap serves several pixels.

#include "kernels/cpu/simd/one_thread.hpp"
#include "kernels/kernel_list.hpp"

namespace centerburst::cpu::CENTERBURST_ISA {

inline constexpr int block_vectors = TapMatrix::block_rows / lanes;
/// As many as keep eight vectors of sums in flight.
inline constexpr int mapped_rows = 8 / block_vectors;

template <class Number>
CENTERBURST_INLINE void map_block(const TapMatrix::Block& block, const TapMatrix::Tap* taps,
                                  const Registers<const Number*, mapped_rows>& rows,
                                  Registers<Registers<Floats, block_vectors>, mapped_rows>& sums) {
  constexpr int stretch = 64;
  for (int first = 0; first < block.columns; first += stretch) {
    const int count = lesser(stretch, block.columns - first);
    Registers<Registers<float, stretch>, mapped_rows> differences;
    unrolled<mapped_rows>([&](int row) {
      const Number* x = rows[row] + block.first_column + first;
      const Number pivot = rows[row][block.pivot];
      const auto subtract = [&](int from, int how_many) {
        OneThread::fill(differences[row].values + from, how_many,
                        [&](int j) { return static_cast<float>(x[from + j] - pivot); });
      };
      if (count < lanes) return subtract(0, count);
      for (int j = 0; j < count; j += lanes) subtract(lesser(j, count - lanes), lanes);
    });
    for (int j = 0; j < count; ++j) {
      __builtin_prefetch(taps + first + j + stretch);
      unrolled<block_vectors>([&](int part) {
        const auto weights = load<Floats>(&taps[first + j].weights[part * lanes]);
        unrolled<mapped_rows>([&](int row) { sums[row][part] += weights * differences[row][j]; });
      });
    }
  }
}

template <class Number>
[[gnu::flatten]] void map_rows(const op::MapSamples& map, const Number* input, Number* output,
                               int samples, Index count) {
  for (Index first = 0; first < count; first += mapped_rows) {
    // The last row stands in for those that are missing.
    Registers<const Number*, mapped_rows> rows;
    unrolled<mapped_rows>(
        [&](int row) { rows[row] = input + lesser(first + row, count - 1) * samples; });
    for (int number = 0; number < map.blocks.size; ++number) {
      const TapMatrix::Block block = map.blocks[number];
      Registers<Registers<Floats, block_vectors>, mapped_rows> sums{};
      map_block(block, map.taps.data + block.first_tap, rows, sums);
      const int start = number * TapMatrix::block_rows;
      unrolled<mapped_rows>([&](int row) {
        const auto own = bits_as<Registers<float, TapMatrix::block_rows>>(sums[row]);
        const Number pivot = rows[row][block.pivot];
        const auto write = [&](int how_many) {
          OneThread::fill(output + (rows[row] - input) + start, how_many,
                          [&](int j) { return pivot + own[j]; });
        };
        if (start + TapMatrix::block_rows <= samples) return write(TapMatrix::block_rows);
        write(samples - start);
      });
    }
  }
}

inline void run_map(const MapKernel& kernel, const void* input, void* output, int samples,
                    Index count) {
  if (kernel.is_precise)
    return map_rows(kernel.map, static_cast<const double*>(input), static_cast<double*>(output),
                    samples, count);
  map_rows(kernel.map, static_cast<const float*>(input), static_cast<float*>(output), samples,
           count);
}

}  // namespace centerburst::cpu::CENTERBURST_ISA
