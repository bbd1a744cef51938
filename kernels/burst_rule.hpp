#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "centerburst/flags.hpp"
#include "core/index.hpp"
#include "kernels/portable.hpp"

namespace centerburst {

/// The largest excursion among some samples.
struct Peak {
  int at;
  float height;
  /// How far apart the highest and the lowest sample first occur.
  int span;

  /// From how far the highest sample lies above 0, and the lowest below it.
  template <class T>
  CENTERBURST_INLINE static Peak of(T up, int high_at, T down, int low_at) {
    const int at = up == down ? lesser(low_at, high_at) : up > down ? high_at : low_at;
    return {at, static_cast<float>(greater(up, down)), absolute(high_at - low_at)};
  }
};

/// Tells a centre burst from what else can be the largest excursion. A burst swings both ways
/// within a few fringes, which a spike or a drift does not, and it stands higher above the rms
/// than noise, a pedestal or the fringes of narrow-band light.
struct BurstRule {
  /// The largest Peak::span.
  int reach = 0;
  /// The least share that the peak's square has of the sum of all squares.
  float least_share = 0;

  static BurstRule for_scan(Index samples) {
    const auto n = static_cast<double>(samples);
    // Gaussian noise reaches the first in under 1% of scans. A burst fills too much of a short scan
    // to reach it.
    const double least_squared_crest = std::min(2 * std::log(n) + 6, n / 16);
    return {
        static_cast<int>(std::clamp<Index>(samples / 32, std::min<Index>(samples / 8, 16), 512)),
        static_cast<float>(least_squared_crest / n)};
  }

  [[nodiscard]] CENTERBURST_INLINE std::uint32_t flag_for(const Peak& peak, float squares) const {
    return peak.span <= reach && peak.height * peak.height > least_share * squares ? 0
                                                                                   : flag::no_burst;
  }
};

}  // namespace centerburst
