#pragma once

#include <cstddef>

#include "core/index.hpp"

namespace centerburst {

/// Into the second-level cache, which can wait for more lines at once than the first.
[[gnu::always_inline]] inline void prefetch_bytes(const std::byte* first, Index bytes) {
  for (Index offset = 0; offset < bytes; offset += cache_line_bytes)
    __builtin_prefetch(first + offset, 0, 2);
}

}  // namespace centerburst
