#pragma once

#include <vector>

#include "kernels/planck.hpp"
#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Re[(x - cold) / (hot - cold)] span + base, for complex bins.
struct Calibrate {
  /// For each bin: the cold blackbody's radiance, and how much more the hot one has.
  struct Tables {
    std::vector<float> base;
    std::vector<float> span;

    Tables(const std::vector<double>& wavenumbers, double hot_kelvin, double cold_kelvin) {
      for (const double wavenumber : wavenumbers) {
        const double lower = blackbody_radiance(wavenumber, cold_kelvin);
        base.push_back(static_cast<float>(lower));
        span.push_back(static_cast<float>(blackbody_radiance(wavenumber, hot_kelvin) - lower));
      }
    }
  };

  TableView hot;
  TableView cold;
  ConstantView<float> span;
  ConstantView<float> base;

  auto views() { return std::tie(hot, cold, span, base); }
  static Index output_width(Index input_width) { return input_width / 2; }

  template <class Visit>
  CENTERBURST_TEAM_CODE void for_each_spectrum(const Visit& visit) const {
    visit(hot);
    visit(cold);
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const float* scene = rows.in(pixel);
    const auto* hot_bins = hot.row<float>(pixel);
    const auto* cold_bins = cold.row<float>(pixel);
    const float alive = (rows.flags[pixel] & flag::constant) != 0 ? 0 : 1;
    Team::fill(rows.out(pixel), rows.output_width, [&, span = span, base = base](Index k) {
      const ComplexBin zero = complex_bin(cold_bins, k);
      const ComplexBin contrast = complex_bin(hot_bins, k) - zero;
      const float gain = gain_for(contrast);
      const float share =
          quick_quotient(dot((complex_bin(scene, k) - zero) * gain, contrast * gain),
                         dot(contrast * gain, contrast * gain));
      return finite_or_nan(alive * (share * span[k] + base[k]));
    });
  }
};

}  // namespace centerburst::op
