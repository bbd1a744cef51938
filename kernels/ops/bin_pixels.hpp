#pragma once

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// The mean of the usable and unmasked interferograms in a block, flagged if that leaves some out.
/// Its rows are Precise.
struct BinPixels {
  GatherView blocks = {};

  auto views() { return std::tie(blocks); }
  static Index output_width(Index input_width) { return input_width; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const GatherView::Members members = blocks.members(pixel);
    std::uint32_t flags = 0;
    const int usable =
        mean_of_members<Team, Precise>(rows, pixel, members, flag::unusable | flag::masked, flags);
    if (usable == 0) {
      mean_of_members<Team, Precise>(rows, pixel, members, 0, flags);
    } else if (usable < members.count) {
      flags |= flag::partial_block;
    }
    if (Team::is_leader()) rows.flags[pixel] = flags;
  }
};

}  // namespace centerburst::op
