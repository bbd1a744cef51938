#pragma once

#include "kernels/logarithm.hpp"
#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Divides by a table, and on request takes -log10 of that.
struct Ratio {
  TableView background;
  bool as_absorbance;

  auto views() { return std::tie(background); }
  static Index output_width(Index input_width) { return input_width; }

  template <class Visit>
  CENTERBURST_TEAM_CODE void for_each_spectrum(const Visit& visit) const {
    visit(background);
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const float* in = rows.in(pixel);
    const auto* reference = held(background.row<float>(pixel));
    const auto transmittance = [&](Index k) {
      return finite_or_nan(quick_quotient(in[k], read_only(reference + k)));
    };
    if (!as_absorbance) return Team::fill(rows.out(pixel), rows.output_width, transmittance);
    Team::fill(rows.out(pixel), rows.output_width, [&](Index k) {
      const float quotient = transmittance(k);
      return quotient >= FLT_MIN ? -decimal_log(quotient) : NAN;
    });
  }
};

}  // namespace centerburst::op
