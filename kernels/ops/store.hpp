#pragma once

#include "kernels/pixel_samples.hpp"

namespace centerburst {

/// The numbers in which one kernel leaves samples for the next.
enum class HandedOn {
  precise,
  float32,
  /// float32, less a level that the next kernel's removal of the mean would take off anyway
  levelled,
};

namespace op {

/// Ends a kernel on samples. Part p of sample i of pixel n goes to
/// n * pixel_stride + i * sample_stride + p * part_stride.
struct Store {
  /// Null if the load has written its own output.
  void* target;
  HandedOn numbers;
  Index pixel_stride;
  int sample_stride;
  Index part_stride;

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const PixelSamples& pixel, const SampleRows& rows) const {
    if (target == nullptr) return;
    const Index i = pixel.number - rows.first;
    if (Team::is_leader() && rows.flags != nullptr) rows.flags[i] = pixel.flags;
    if (Team::is_leader() && rows.zpd != nullptr) rows.zpd[i] = pixel.zpd;
    const float fill = filler(pixel.flags);
    if (numbers == HandedOn::precise)
      return store<Team>(pixel, precise(fill), [](Precise x) { return x; });
    const Precise level = numbers == HandedOn::levelled ? pixel.level() : Precise{};
    store<Team>(pixel, fill, [&](Precise x) { return static_cast<float>(difference(x, level)); });
  }

 private:
  template <class Team, class T, class Convert>
  CENTERBURST_TEAM_CODE void store(const PixelSamples& pixel, T fill,
                                   const Convert& convert) const {
    for (int part = 0; part < pixel.parts; ++part) {
      T* row = static_cast<T*>(target) + pixel.number * pixel_stride + part * part_stride;
      const Precise* x = pixel.part(part);
      const Index stride = sample_stride;
      if (!pixel.is_usable()) {
        Team::each(pixel.samples, [&](int i) { row[i * stride] = fill; });
      } else if (stride == 1) {
        Team::fill(row, pixel.samples, [&](int i) { return convert(x[i]); });
      } else {
        Team::each(pixel.samples, [&](int i) { row[i * stride] = convert(x[i]); });
      }
    }
  }
};

}  // namespace op
}  // namespace centerburst
