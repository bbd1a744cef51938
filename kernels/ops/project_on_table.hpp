#pragma once

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Projects complex bins on the phase of a table's.
struct ProjectOnTable {
  TableView phase;

  auto views() { return std::tie(phase); }
  static Index output_width(Index input_width) { return input_width / 2; }

  template <class Visit>
  CENTERBURST_TEAM_CODE void for_each_spectrum(const Visit& visit) const {
    visit(phase);
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const float* in = rows.in(pixel);
    const auto* p = phase.row<float>(pixel);
    Team::fill(rows.out(pixel), rows.output_width,
               [&](Index k) { return project(complex_bin(in, k), complex_bin(p, k)); });
  }
};

}  // namespace centerburst::op
