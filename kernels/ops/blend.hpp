#pragma once

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// x <- share x + (1 - share) other
struct Blend {
  TableView other;
  float share;

  auto views() { return std::tie(other); }
  static Index output_width(Index input_width) { return input_width; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const float* in = rows.in(pixel);
    const auto* others = other.row<float>(pixel);
    Team::fill(rows.out(pixel), rows.output_width,
               [&](Index k) { return share * in[k] + (1 - share) * others[k]; });
  }
};

}  // namespace centerburst::op
