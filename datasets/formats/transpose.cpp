#include "datasets/formats/transpose.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace centerburst::formats {
namespace {

/// Every processor has vectors of this size.
using Bytes16 = unsigned char __attribute__((vector_size(16)));

/// The elements of one half of `a` and of `b` in turn.
template <int Width, int Half, int... Byte>
Bytes16 zip_halves(Bytes16 a, Bytes16 b, std::integer_sequence<int, Byte...> /*bytes*/) {
  return __builtin_shufflevector(
      a, b, (Byte / Width % 2 * 16 + Half * 8 + Byte / (2 * Width) * Width + Byte % Width)...);
}

/// Of a square whose rows are a vector each. Zipping the upper rows with the lower ones does that,
/// once for each halving of the side.
template <int Width>
void transpose_square(StridedRows<const std::byte> from, StridedRows<std::byte> to) {
  constexpr int side = 16 / Width;
  constexpr std::make_integer_sequence<int, 16> bytes;
  std::array<Bytes16, side> rows;
  for (Index i = 0; i < side; ++i) std::memcpy(&rows[i], from.first + i * from.stride * Width, 16);
  if constexpr (side > 1) {
    for (int round = 1; round < side; round *= 2) {
      const auto before = rows;
      for (Index i = 0; i < side / 2; ++i) {
        rows[2 * i] = zip_halves<Width, 0>(before[i], before[i + side / 2], bytes);
        rows[2 * i + 1] = zip_halves<Width, 1>(before[i], before[i + side / 2], bytes);
      }
    }
  }
  for (Index i = 0; i < side; ++i) std::memcpy(to.first + i * to.stride * Width, &rows[i], 16);
}

template <int Width>
void transpose_elements(StridedRows<const std::byte> from, StridedRows<std::byte> to, Index rows,
                        Index columns) {
  constexpr Index side = 16 / Width;
  // So many rows give whole cache lines of the result, and stay in the first cache meanwhile.
  constexpr Index band = 128 / Width;
  const auto source = [&](Index row, Index column) {
    return from.first + (row * from.stride + column) * Width;
  };
  const auto target = [&](Index row, Index column) {
    return to.first + (column * to.stride + row) * Width;
  };
  const Index square_rows = rows / side * side;
  const Index square_columns = columns / side * side;
  for (Index first = 0; first < square_rows; first += band) {
    for (Index column = 0; column < square_columns; column += side) {
      for (Index row = first; row < std::min(first + band, square_rows); row += side)
        transpose_square<Width>({source(row, column), from.stride},
                                {target(row, column), to.stride});
    }
  }
  for (Index column = 0; column < columns; ++column) {
    for (Index row = column < square_columns ? square_rows : 0; row < rows; ++row)
      std::memcpy(target(row, column), source(row, column), Width);
  }
}

}  // namespace

void transpose(StridedRows<const std::byte> from, StridedRows<std::byte> to, Index rows,
               Index columns, Index element_bytes) {
  const auto of_width = element_bytes == 1   ? transpose_elements<1>
                        : element_bytes == 2 ? transpose_elements<2>
                        : element_bytes == 4 ? transpose_elements<4>
                        : element_bytes == 8 ? transpose_elements<8>
                                             : transpose_elements<16>;
  of_width(from, to, rows, columns);
}

}  // namespace centerburst::formats
