#pragma once

#include <cstdint>
#include <numbers>

namespace centerburst {

/// Nearly Gaussian with unit variance: the sum of four uniform numbers.
inline float noise_from(std::uint64_t bits) {
  const auto sum = static_cast<int>((bits & 0xffff) + (bits >> 16 & 0xffff) +
                                    (bits >> 32 & 0xffff) + (bits >> 48));
  return static_cast<float>(sum - 2 * 0xffff) * (std::numbers::sqrt3_v<float> / 0x10000);
}

}  // namespace centerburst
