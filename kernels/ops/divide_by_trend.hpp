#pragma once

#include "kernels/linear_map_view.hpp"
#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// x <- x mean(x) / trend(x). A pixel whose trend falls below `least` of its mean is lost.
struct DivideByTrend {
  LinearMapView trend;
  double least;

  auto views() { return trend.views(); }
  static int taps_per_value() { return 16; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const PixelSamples& pixel) const {
    double* x = pixel.x;
    double* low = pixel.spare(1);
    trend.apply<Team>(x, pixel.spare(0), low);
    const double inverse_mean =
        pixel.samples / Team::sum(pixel.samples, [&](int i) { return x[i]; });
    Team::each(pixel.samples, [&, least = least](int i) {
      const double brightness = low[i] * inverse_mean;
      x[i] /= brightness >= least && brightness <= DBL_MAX ? brightness : 0;
    });
    pixel.flag_overflow<Team>();
  }
};

}  // namespace centerburst::op
