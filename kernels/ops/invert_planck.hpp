#pragma once

#include <vector>

#include "kernels/planck.hpp"
#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// x <- numerator / ln(1 + radiance / x), which is Planck's law solved for the temperature.
struct InvertPlanck {
  struct Tables {
    std::vector<double> numerator;
    std::vector<double> radiance;

    explicit Tables(const std::vector<double>& wavenumbers) {
      for (const double wavenumber : wavenumbers) {
        numerator.push_back(photon_kelvin(wavenumber));
        radiance.push_back(radiance_scale(wavenumber));
      }
    }
  };

  ConstantView<double> numerator;
  ConstantView<double> radiance;

  auto views() { return std::tie(numerator, radiance); }
  static Index output_width(Index input_width) { return input_width; }
  static int taps_per_value() { return 64; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const float* in = rows.in(pixel);
    float* out = rows.out(pixel);
    Team::each(rows.output_width, [&](int k) {
      out[k] = in[k] > 0 ? finite_or_nan(numerator[k] / log1p(radiance[k] / in[k])) : NAN;
    });
  }
};

}  // namespace centerburst::op
