#pragma once

#include "kernels/burst_rule.hpp"
#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// The ZPD is the first index of the largest |x| from `first` to `last`, but for an offset.
struct FindZpd {
  Index first;
  Index last;
  bool flag_edges;
  /// Holds the ZPD in place of the search, unless it is negative.
  TableView given = {};
  BurstRule burst = {};
  /// Added to what the search finds in the odd sweeps.
  int backward_offset = 0;
  SweepView sweeps = {};

  auto views() { return std::tie(given, sweeps); }

  /// The ZPD of a pixel whose search has ended at `peak`.
  [[nodiscard]] CENTERBURST_INLINE int centre(int peak, Index pixel) const {
    if (backward_offset == 0 || sweeps.sweep_of(pixel) % 2 == 0) return peak;
    return static_cast<int>(greater(first, lesser<Index>(peak + backward_offset, last)));
  }

  [[nodiscard]] CENTERBURST_INLINE std::uint32_t edge_flag(Index zpd) const {
    return flag_edges && (zpd == first || zpd == last) ? flag::zpd_at_edge : 0;
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel) const {
    const int known = given.exists() ? *given.row<std::int32_t>(pixel.number) : -1;
    const int peak =
        known >= 0 ? known : static_cast<int>(first) + (first < last ? search<Team>(pixel) : 0);
    pixel.flags |= edge_flag(peak);
    pixel.zpd = known >= 0 ? known : centre(peak, pixel.number);
  }

 private:
  /// Also flags a pixel without a burst.
  template <class Team>
  [[nodiscard]] CENTERBURST_TEAM_CODE int search(PixelSamples& pixel) const {
    const auto count = static_cast<int>(last - first + 1);
    const float gain = inverse_magnitude_of(pixel.largest);
    const auto scaled_part = [&](int part, Index i) { return plain(pixel.part(part)[i]) * gain; };
    const auto square = [&](Index i) {
      const Plain re = scaled_part(0, i);
      const Plain im = pixel.parts == 2 ? scaled_part(1, i) : 0;
      return re * re + im * im;
    };
    const int at = Team::first_max(count, [&](int i) {
      return pixel.parts == 2 ? square(first + i) : absolute(scaled_part(0, first + i));
    });
    // A complex burst turns, and need not swing.
    const Plain sign = scaled_part(0, first + at) > 0 ? -1 : 1;
    const int opposite = pixel.parts == 2 ? at : Team::first_max(count, [&](int i) {
      return sign * scaled_part(0, first + i);
    });
    const auto top = greater<Plain>(square(first + at), FLT_MIN);
    const Precise squares =
        Team::sum(pixel.samples, [&](int i) { return precise(square(i) / top); });
    const auto depth = static_cast<float>(sign * scaled_part(0, first + opposite) / sqrt(top));
    pixel.flags |=
        burst.flag_for({at, 1, depth, absolute(at - opposite)}, static_cast<float>(plain(squares)));
    return at;
  }
};

}  // namespace centerburst::op
