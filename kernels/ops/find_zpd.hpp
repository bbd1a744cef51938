#pragma once

#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// The ZPD is the first index of the largest |x| from `first` to `last`.
struct FindZpd {
  Index first;
  Index last;
  bool flag_edges;
  /// Holds the ZPD in place of the search, unless it is negative.
  TableView given = {};

  auto views() { return std::tie(given); }

  [[nodiscard]] CENTERBURST_INLINE std::uint32_t edge_flag(Index zpd) const {
    return flag_edges && (zpd == first || zpd == last) ? flag::zpd_at_edge : 0;
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const PixelSamples& pixel) const {
    const auto start = static_cast<int>(first);
    const auto count = static_cast<int>(last - first + 1);
    const double* re = pixel.part(0) + start;
    const double* im = pixel.part(1) + start;
    int zpd = given.exists() ? *given.row<std::int32_t>(pixel.number) : -1;
    if (zpd < 0) {
      zpd = start +
            (pixel.parts == 1
                 ? Team::first_max(count, [&](int i) { return absolute(re[i]); })
                 : Team::first_max(count, [&](int i) { return re[i] * re[i] + im[i] * im[i]; }));
    }
    if (Team::is_leader()) *pixel.zpd = zpd;
    pixel.raise<Team>(edge_flag(zpd));
  }
};

}  // namespace centerburst::op
