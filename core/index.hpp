#pragma once

#include <cstdint>

namespace centerburst {

/// Every count, size and position. Signed, because positions are taken relative to the ZPD.
using Index = std::int64_t;

template <class T>
inline constexpr Index size_of = sizeof(T);

inline constexpr Index kibibyte = 1024;
inline constexpr Index mebibyte = 1024 * kibibyte;
inline constexpr Index cache_line_bytes = 64;

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index step) { return ceil_div(value, step) * step; }

}  // namespace centerburst
