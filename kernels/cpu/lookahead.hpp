#pragma once

#include <cstddef>

#include "core/prefetch.hpp"
#include "kernels/portable.hpp"

namespace centerburst::cpu {

/// Fetches the next pixel's samples and the place of its spectrum, a few cache lines at a time from
/// within this pixel's arithmetic. Memory and arithmetic would otherwise take turns.
struct Lookahead {
  struct Range {
    const std::byte* next = nullptr;
    const std::byte* end = nullptr;
  };

  Range input;
  Range output;

  template <int Lines>
  CENTERBURST_INLINE void advance() {
    if constexpr (Lines == 0) return;
    if (input.next < input.end) fetch<Lines>(input);
    if (output.next < output.end) fetch<Lines>(output);
  }

 private:
  template <int Lines>
  CENTERBURST_INLINE static void fetch(Range& range) {
    prefetch_bytes(range.next, Lines * cache_line_bytes);
    range.next += Lines * cache_line_bytes;
  }
};

}  // namespace centerburst::cpu
