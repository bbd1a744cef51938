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
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel) const {
    pixel.zpd = given.exists() ? *given.row<std::int32_t>(pixel.number) : -1;
    if (pixel.zpd < 0) pixel.zpd = static_cast<int>(first) + search<Team>(pixel);
    pixel.flags |= edge_flag(pixel.zpd);
  }

 private:
  template <class Team>
  [[nodiscard]] CENTERBURST_TEAM_CODE int search(const PixelSamples& pixel) const {
    const auto count = static_cast<int>(last - first + 1);
    const Precise* re = pixel.part(0) + first;
    if (pixel.parts == 1)
      return Team::first_max(count, [&](int i) { return absolute(plain(re[i])); });
    const Precise* im = pixel.part(1) + first;
    const float gain = inverse_magnitude_of(pixel.largest);
    return Team::first_max(count, [&](int i) {
      const Plain a = plain(re[i]) * gain;
      const Plain b = plain(im[i]) * gain;
      return a * a + b * b;
    });
  }
};

}  // namespace centerburst::op
