#pragma once

#include <cstddef>

#include "core/index.hpp"

namespace centerburst::formats {

/// A matrix whose rows begin `stride` elements apart.
template <class Byte>
struct StridedRows {
  Byte* first;
  Index stride;
};

/// Copies `rows` rows of `columns` elements so that each becomes a column.
void transpose(StridedRows<const std::byte> from, StridedRows<std::byte> to, Index rows,
               Index columns, Index element_bytes);

}  // namespace centerburst::formats
