#pragma once

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Divides by a table, and on request takes -log10 of that.
struct Ratio {
  TableView background;
  bool as_absorbance;

  auto views() { return std::tie(background); }
  static Index output_width(Index input_width) { return input_width; }

  [[nodiscard]] CENTERBURST_TEAM_CODE static float transmittance(float value, float reference) {
#ifdef __CUDA_ARCH__
    return finite_or_nan(__fdividef(value, reference));
#else
    return finite_or_nan(value / reference);
#endif
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE static float absorbance(float value, float reference) {
    const float quotient = transmittance(value, reference);
    return quotient >= FLT_MIN ? -decimal_logarithm(quotient) : NAN;
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const float* in = rows.in(pixel);
    const auto* reference = background.row<float>(pixel);
    float* out = rows.out(pixel);
    if (as_absorbance)
      return Team::each(rows.output_width,
                        [&](int k) { out[k] = absorbance(in[k], reference[k]); });
    Team::each(rows.output_width, [&](int k) { out[k] = transmittance(in[k], reference[k]); });
  }

 private:
  /// For a normal number above 0. Unlike the C library's, it vectorises.
  CENTERBURST_TEAM_CODE static float decimal_logarithm(float x) {
#ifdef __CUDA_ARCH__
    return __log10f(x);
#else
    // x = 2^exponent m, with m from 1/sqrt(2) to sqrt(2).
    constexpr std::int32_t root_of_half = 0x3f3504f3;
    const auto bits = __builtin_bit_cast(std::int32_t, x);
    const std::int32_t exponent = (bits - root_of_half) >> 23;
    const auto m = __builtin_bit_cast(float, bits - exponent * (1 << 23));
    // ln m = 2 (s + s^3/3 + s^5/5 + ...)
    const float s = (m - 1) / (m + 1);
    const float ss = s * s;
    const float series =
        s * (1 + ss * (1.0F / 3 + ss * (1.0F / 5 + ss * (1.0F / 7 + ss * (1.0F / 9)))));
    return static_cast<float>(exponent) * 0.30103F + series * 0.868588964F;
#endif
  }
};

}  // namespace centerburst::op
