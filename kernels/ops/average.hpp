#pragma once

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// The mean, or its standard error, along the one axis that the gather spans.
struct Average {
  bool standard_error;
  GatherView sweeps = {};

  auto views() { return std::tie(sweeps); }
  static Index output_width(Index input_width) { return input_width; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const GatherView::Members members = sweeps.members(pixel);
    const int count = members.count;
    const Index stride = count > 1 ? members[1] - members.first : 0;
    const Index distance = stride * rows.input_width;
    const float* in = rows.in(members.first);
    float* out = rows.out(pixel);
    // Differences from the first sweep keep the variance from cancelling.
    Team::each(rows.output_width, [&](int k) {
      const double first = in[k];
      double sum = 0 * first;
      double squares = 0;
      for (int sweep = 1; sweep < count; ++sweep) {
        const double difference = in[sweep * distance + k] - first;
        sum += difference;
        squares += difference * difference;
      }
      out[k] = static_cast<float>(
          standard_error ? sqrt(absolute(squares - sum * sum / count) / count / (count - 1))
                         : first + sum / count);
    });
    if (!Team::is_leader()) return;
    std::uint32_t flags = 0;
    for (int sweep = 0; sweep < count; ++sweep)
      flags |= rows.input_flags[members.first + sweep * stride];
    rows.flags[pixel] = flags;
  }
};

}  // namespace centerburst::op
