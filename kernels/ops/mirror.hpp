#pragma once

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Reverses and conjugates, which turns the bins of an odd folding order into ascending ones.
struct Mirror {
  bool is_complex;

  static auto views() { return std::tie(); }
  static Index output_width(Index input_width) { return input_width; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const float* last = rows.in(pixel) + rows.input_width - 1;
    float* out = rows.out(pixel);
    if (!is_complex) return Team::each(rows.output_width, [&](int k) { out[k] = last[-k]; });
    Team::each(rows.output_width,
               [&](int k) { out[k] = k % 2 == 0 ? last[-k - 1] : -last[1 - k]; });
  }
};

}  // namespace centerburst::op
