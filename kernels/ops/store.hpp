#pragma once

#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// Ends a kernel on samples. Part p of sample i of pixel n goes to
/// n * pixel_stride + i * sample_stride + p * part_stride.
struct Store {
  void* target;
  bool as_float64;
  Index pixel_stride;
  int sample_stride;
  Index part_stride;

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const PixelSamples& pixel) const {
    if (as_float64) return store<Team>(pixel, static_cast<double*>(target));
    store<Team>(pixel, static_cast<float*>(target));
  }

 private:
  template <class Team, class T>
  CENTERBURST_TEAM_CODE void store(const PixelSamples& pixel, T* all) const {
    for (int part = 0; part < pixel.parts; ++part) {
      T* row = all + pixel.number * pixel_stride + part * part_stride;
      const double* x = pixel.part(part);
      const Index stride = sample_stride;
      if (pixel.is_usable()) {
        Team::each(pixel.samples, [&](int i) { row[i * stride] = static_cast<T>(x[i]); });
      } else {
        const T fill = filler(*pixel.flags);
        Team::each(pixel.samples, [&](int i) { row[i * stride] = fill; });
      }
    }
  }
};

}  // namespace centerburst::op
