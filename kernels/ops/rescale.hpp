#pragma once

#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// x <- (x - offset) / (gain - gain_offset), without the terms that have no table.
struct Rescale {
  TableView offset = {};
  TableView gain = {};
  TableView gain_offset = {};

  auto views() { return std::tie(offset, gain, gain_offset); }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const PixelSamples& pixel) const {
    double* divisor = pixel.spare(0);
    if (offset.exists()) subtract<Team>(pixel, offset, pixel.x);
    if (gain.exists()) {
      for_each_value<Team>(pixel, gain, [&](int i, double value) { divisor[i] = value; });
      if (gain_offset.exists()) subtract<Team>(pixel, gain_offset, divisor);
      for (int part = 0; part < pixel.parts; ++part) {
        double* x = pixel.part(part);
        Team::each(pixel.samples, [&](int i) { x[i] /= divisor[i]; });
      }
    }
    pixel.flag_overflow<Team>();
  }

 private:
  template <class Team, class Use>
  CENTERBURST_TEAM_CODE static void for_each_value(const PixelSamples& pixel, const TableView& map,
                                                   const Use& use) {
    const auto* row = map.row<double>(pixel.number);
    if (map.width > 1) return Team::each(pixel.samples, [&](int i) { use(i, row[i]); });
    Team::each(pixel.samples, [&, only = row[0]](int i) { use(i, only); });
  }

  template <class Team>
  CENTERBURST_TEAM_CODE static void subtract(const PixelSamples& pixel, const TableView& map,
                                             double* from) {
    for_each_value<Team>(pixel, map, [&](int i, double value) { from[i] -= value; });
  }
};

}  // namespace centerburst::op
