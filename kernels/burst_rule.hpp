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
  /// How far the samples reach on the other side of 0.
  float depth;
  /// How far apart the highest and the lowest sample first occur.
  int span;

  [[nodiscard]] CENTERBURST_INLINE Peak times(float gain) const {
    return {at, height * gain, depth * gain, span};
  }

  /// From how far the highest sample lies above 0, and the lowest below it.
  template <class T>
  CENTERBURST_INLINE static Peak of(T up, int high_at, T down, int low_at) {
    const int at = up == down ? lesser(low_at, high_at) : up > down ? high_at : low_at;
    return {at, static_cast<float>(greater(up, down)), static_cast<float>(lesser(up, down)),
            absolute(high_at - low_at)};
  }
};

/// Tells a centre burst from what else can be the largest excursion. It stands higher above the rms
/// than noise, a pedestal or the fringes of narrow-band light do. And it swings both ways within
/// its own width, which a spike or a drift does not, unless its light fills all wavenumbers. It is
/// then a single sample, and the rest of the scan is noise, where a spike would leave the true
/// burst.
struct BurstRule {
  /// The largest Peak::span, in units of 1 plus the sum of all squares over the peak's.
  static constexpr float widths_spanned = 8;
  /// The height of a single sample's burst over its depth, at least.
  static constexpr float least_lone_lead = 3;
  /// Float32 cannot tell a rest of the squares that is under this share of them from none.
  static constexpr float least_rest = 1e-5F;

  /// The largest Peak::span of any burst.
  int reach = 0;
  /// The least share that the peak's square has of the sum of all squares, and the mean share.
  float least_share = 0;
  float mean_share = 0;
  /// The share of a single sample's height by which taking off the mean has moved the others.
  float shift = 0;

  static BurstRule for_scan(Index samples, bool has_no_mean = false) {
    const auto n = static_cast<double>(samples);
    // Gaussian noise reaches the first in under 1% of scans. A burst fills too much of a short scan
    // to reach it.
    const double least_squared_crest = std::min(2 * std::log(n) + 6, n / 16);
    return {
        static_cast<int>(std::clamp<Index>(samples / 32, std::min<Index>(samples / 8, 16), 512)),
        static_cast<float>(least_squared_crest / n), static_cast<float>(1 / n),
        has_no_mean ? static_cast<float>(1 / (n - 1)) : 0};
  }

  [[nodiscard]] CENTERBURST_INLINE std::uint32_t flag_for(const Peak& peak, float squares) const {
    const float square = peak.height * peak.height;
    if (!(square > least_share * squares)) return flag::no_burst;
    if (peak.span <= reach &&
        static_cast<float>(peak.span) * square <= widths_spanned * (squares + square))
      return 0;
    const float depth = greater(peak.depth - shift * peak.height, 0.0F);
    const float rest = squares - (1 + shift) * square;
    const float doubt = least_rest * squares;
    const bool is_amid_noise = depth * depth > mean_share * (rest - doubt) &&
                               depth * depth <= least_share * greater(rest, doubt);
    return is_amid_noise && peak.height > least_lone_lead * peak.depth ? 0 : flag::no_burst;
  }
};

}  // namespace centerburst
