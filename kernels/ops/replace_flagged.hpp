#pragma once

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// A pixel with any of the flags `wanted` becomes the mean of those around it that have none.
struct ReplaceFlagged {
  std::uint32_t wanted;
  GatherView around = {};

  auto views() { return std::tie(around); }
  static Index output_width(Index input_width) { return input_width; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const GatherView::Members members = around.members(pixel);
    const std::uint32_t flags = rows.input_flags[members.centre];
    std::uint32_t ignored = 0;
    const std::uint32_t unsound = wanted | flag::unusable | flag::undefined;
    const bool is_replaced =
        (flags & wanted) != 0 &&
        mean_of_members<Team, float>(rows, pixel, members, unsound, ignored) > 0;
    if (Team::is_leader())
      rows.flags[pixel] = is_replaced ? (flags & ~flag::undefined) | flag::replaced : flags;
    if (is_replaced) return;
    const float* in = rows.in(members.centre);
    float* out = rows.out(pixel);
    Team::each(rows.output_width, [&](int k) { out[k] = in[k]; });
  }
};

}  // namespace centerburst::op
