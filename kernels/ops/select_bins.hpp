#pragma once

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Keeps `count` bins from `first`.
struct SelectBins {
  Index first;
  Index count;
  /// 2 for complex bins.
  int parts = 1;

  static auto views() { return std::tie(); }
  [[nodiscard]] Index output_width(Index /*input_width*/) const { return count * parts; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const float* in = rows.in(pixel) + first * parts;
    float* out = rows.out(pixel);
    Team::each(rows.output_width, [&](int k) { out[k] = in[k]; });
  }
};

}  // namespace centerburst::op
