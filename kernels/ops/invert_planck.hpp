#pragma once

#include <vector>

#include "kernels/logarithm.hpp"
#include "kernels/planck.hpp"
#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// x <- numerator / ln(1 + radiance / x), which is Planck's law solved for the temperature.
struct InvertPlanck {
  struct Tables {
    std::vector<float> numerator;
    std::vector<float> radiance;

    explicit Tables(const std::vector<double>& wavenumbers) {
      for (const double wavenumber : wavenumbers) {
        numerator.push_back(static_cast<float>(photon_kelvin(wavenumber)));
        radiance.push_back(static_cast<float>(radiance_scale(wavenumber)));
      }
    }
  };

  ConstantView<float> numerator;
  ConstantView<float> radiance;

  auto views() { return std::tie(numerator, radiance); }
  static Index output_width(Index input_width) { return input_width; }
  static int taps_per_value() { return 4; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const float* in = rows.in(pixel);
    float* out = rows.out(pixel);
    Team::each(rows.output_width, [&, own = *this](int k) { out[k] = own.kelvin(in[k], k); });
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE float kelvin(float x, int k) const {
    // A faint x would make the quotient overflow, so a power of two is taken out of it.
    const bool is_faint = x < 0x1p-80F * radiance[k];
    const float quotient = radiance[k] / (is_faint ? x * 0x1p60F : x);
    const float logarithm = log_one_plus(quotient) + (is_faint ? 60 * 0.693147181F : 0);
    return x > 0 ? finite_or_nan(numerator[k] / logarithm) : NAN;
  }

  /// What a small error of x becomes in the temperature.
  [[nodiscard]] CENTERBURST_TEAM_CODE float carry(float error, float x, int k) const {
    const float temperature = kelvin(x, k);
    return error / x * (radiance[k] / (radiance[k] + x)) * temperature *
           (temperature / numerator[k]);
  }
};

}  // namespace centerburst::op
