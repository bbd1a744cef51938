#pragma once

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Adds a table's flags to the pixel's, and touches no values.
struct InheritFlags {
  TableView flags;

  auto views() { return std::tie(flags); }
  static Index output_width(Index input_width) { return input_width; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    if (Team::is_leader()) rows.flags[pixel] |= *flags.row<std::uint32_t>(pixel);
  }
};

}  // namespace centerburst::op
