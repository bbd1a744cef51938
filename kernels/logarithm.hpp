#pragma once

// Logarithms in float32. Unlike the C library's, they vectorise.

#include "kernels/precise.hpp"

namespace centerburst {

/// ln((1 + s) / (1 - s)), for |s| up to 0.172.
CENTERBURST_TEAM_CODE float log_series(float s) {
  const float ss = s * s;
  return 2 * s * (1 + ss * (1.0F / 3 + ss * (1.0F / 5 + ss * (1.0F / 7 + ss * (1.0F / 9)))));
}

/// For a normal number above 0.
CENTERBURST_TEAM_CODE float natural_log(float x) {
  // x = 2^exponent m, with m from 1/sqrt(2) to sqrt(2).
  constexpr std::int32_t root_of_half = 0x3f3504f3;
  const auto bits = bits_as<std::int32_t>(x);
  const std::int32_t exponent = (bits - root_of_half) >> 23;
  const auto m = bits_as<float>(bits - exponent * (1 << 23));
  return static_cast<float>(exponent) * 0.693147181F + log_series(quick_quotient(m - 1, m + 1));
}

CENTERBURST_TEAM_CODE float decimal_log(float x) {
#ifdef __CUDACC__
  return __log10f(x);
#else
  return 0.434294482F * natural_log(x);
#endif
}

/// ln(1 + x), for x of 0 or more.
CENTERBURST_TEAM_CODE float log_one_plus(float x) {
  const float near_one = log_series(quick_quotient(x, 2 + x));
  const float otherwise = natural_log(1 + x);
  return x < 0.4F ? near_one : otherwise;
}

}  // namespace centerburst
