#pragma once

#include "kernels/linear_map_view.hpp"
#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// x <- map(x)
struct MapSamples {
  LinearMapView map;

  auto views() { return map.views(); }
  [[nodiscard]] int taps_per_value() const { return map.after.taps + (map.unknowns > 0 ? 32 : 0); }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const PixelSamples& pixel) const {
    for (int part = 0; part < pixel.parts; ++part) {
      double* x = pixel.part(part);
      double* result = pixel.spare(1);
      map.apply<Team>(x, pixel.spare(0), result);
      Team::each(pixel.samples, [&](int i) { x[i] = result[i]; });
      Team::sync();
    }
  }
};

}  // namespace centerburst::op
