#pragma once

#include <cstdint>

/// The bits of a pixel's entry in `/flags`.
namespace centerburst::flag {

inline constexpr std::uint32_t not_finite = 1;   ///< The spectrum is NaN.
inline constexpr std::uint32_t constant = 2;     ///< All samples are equal; the spectrum is zero.
inline constexpr std::uint32_t saturated = 4;    ///< A sample is at its integer type's maximum.
inline constexpr std::uint32_t zpd_at_edge = 8;  ///< The ZPD lies at an end of the search range.

/// The pixels that have no spectrum.
inline constexpr std::uint32_t unusable = not_finite | constant;

}  // namespace centerburst::flag
