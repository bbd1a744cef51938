#pragma once

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// The argument of complex bins.
struct Angle {
  static auto views() { return std::tie(); }
  static Index output_width(Index input_width) { return input_width / 2; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const float* in = rows.in(pixel);
    float* out = rows.out(pixel);
    // Adding 0 turns -0 into 0, so that a bin of 0 has the angle 0.
    Team::each(rows.output_width,
               [&](Index k) { out[k] = atan2f(in[2 * k + 1] + 0.0F, in[2 * k] + 0.0F); });
  }
};

}  // namespace centerburst::op
