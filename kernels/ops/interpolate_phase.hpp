#pragma once

#include "kernels/coarse_phase.hpp"

namespace centerburst::op {

/// Gives the phase segment's bins the coarse phase, where that is itself a result. Between two
/// nodes their size tells how certain it is: that of the weaker node, and less as the two come to
/// point opposite ways.
struct InterpolatePhase {
  /// Bins from one node to the next. The first and the last bin are nodes.
  int stride;

  static auto views() { return std::tie(); }
  static Index output_width(Index input_width) { return input_width; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const float* in = rows.in(pixel);
    float* out = rows.out(pixel);
    Team::each(rows.output_width / 2, [&](int k) {
      const int past_node = k % stride;
      ComplexBin bin = complex_bin(in, k - past_node);
      if (past_node > 0) {
        const ComplexBin next = complex_bin(in, k - past_node + stride);
        const float from = turns_of(bin);
        const float to = turns_of(next);
        const float margin = 6.283185307F * (0.5F - absolute(wrapped(to - from)));
        bin = phasor(turns_between(from, to,
                                   static_cast<float>(past_node) / static_cast<float>(stride))) *
              (lesser(project(bin, bin), project(next, next)) *
               lesser(greater(margin, least_margin), 1.0F));
      }
      out[Index{2} * k] = bin.re;
      out[Index{2} * k + 1] = bin.im;
    });
  }

  /// In radians. It leaves a bin its angle.
  static constexpr float least_margin = 1e-6F;
};

}  // namespace centerburst::op
