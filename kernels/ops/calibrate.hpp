#pragma once

#include <vector>

#include "kernels/planck.hpp"
#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Re[(x - cold) / (hot - cold)] span + base, for complex bins.
struct Calibrate {
  /// For each bin: the cold blackbody's radiance, and how much more the hot one has.
  struct Tables {
    std::vector<double> base;
    std::vector<double> span;

    Tables(const std::vector<double>& wavenumbers, double hot_kelvin, double cold_kelvin) {
      for (const double wavenumber : wavenumbers) {
        base.push_back(blackbody_radiance(wavenumber, cold_kelvin));
        span.push_back(blackbody_radiance(wavenumber, hot_kelvin) - base.back());
      }
    }
  };

  TableView hot;
  TableView cold;
  ConstantView<double> span;
  ConstantView<double> base;

  auto views() { return std::tie(hot, cold, span, base); }
  static Index output_width(Index input_width) { return input_width / 2; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const float* scene = rows.in(pixel);
    const auto* hot_bins = hot.row<float>(pixel);
    const auto* cold_bins = cold.row<float>(pixel);
    float* out = rows.out(pixel);
    const double alive = (rows.flags[pixel] & flag::constant) != 0 ? 0 : 1;
    Team::each(rows.output_width, [&](int k) {
      const DoubleBin zero = double_bin(cold_bins, k);
      const DoubleBin contrast = double_bin(hot_bins, k) - zero;
      const double share = dot(double_bin(scene, k) - zero, contrast) / dot(contrast, contrast);
      out[k] = finite_or_nan(alive * (share * span[k] + base[k]));
    });
  }
};

}  // namespace centerburst::op
