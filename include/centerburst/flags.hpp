#pragma once

#include <cstdint>

/// The bits of a pixel's entry in `/flags`.
namespace centerburst::flag {

inline constexpr std::uint32_t not_finite = 1;   ///< The spectrum is NaN.
inline constexpr std::uint32_t constant = 2;     ///< All samples are equal; the spectrum is zero.
inline constexpr std::uint32_t saturated = 4;    ///< A sample is at the saturation level.
inline constexpr std::uint32_t zpd_at_edge = 8;  ///< The ZPD lies at an end of the search range.
inline constexpr std::uint32_t spike_repaired = 16;  ///< `despike` changed a sample.
inline constexpr std::uint32_t undefined = 32;       ///< Some bin, as of a ratio, is NaN.
inline constexpr std::uint32_t replaced = 64;  ///< The spectrum is the mean of the neighbours'.
/// A pixel of a block in `binning`, or a sweep in `co_add`, was dead.
inline constexpr std::uint32_t partial_block = 128;
/// The ZPD was searched for, and no centre burst stands out there.
inline constexpr std::uint32_t no_burst = 256;
inline constexpr std::uint32_t sweep_rejected = 512;  ///< A sweep was left out of the mean.
/// The calibrated quotient has an imaginary part far above its noise, or a sweep could not be
/// aligned.
inline constexpr std::uint32_t not_real = 1024;
inline constexpr std::uint32_t masked = 2048;  ///< The pixel is in `instrument.bad_pixels`.
/// It was made across lost live frames, or from frames whose motion had to be bridged.
inline constexpr std::uint32_t gap = 4096;
/// For a stage of the caller's own. The library never sets it, nor the 14 bits above it.
inline constexpr std::uint32_t user = 65536;

/// The pixels that have no spectrum.
inline constexpr std::uint32_t unusable = not_finite | constant;

}  // namespace centerburst::flag
