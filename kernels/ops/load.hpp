#pragma once

#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// Converts a pixel's stored samples to float64, and sets its flags. It starts a kernel on samples.
struct Load {
  Saturation saturation;
  /// Set if an earlier kernel has flagged the pixels.
  bool keeps_flags;
  /// What a pixel without usable samples gets. Negative if an earlier kernel has found the ZPD.
  int fallback_zpd;

  static auto views() { return std::tie(); }

  template <class Team, class Sample>
  CENTERBURST_TEAM_CODE void run(const PixelSamples& pixel, const Sample* row) const {
    const int samples = pixel.samples;
    for (int part = 0; part < pixel.parts; ++part) {
      double* x = pixel.part(part);
      if (pixel.parts == 1) {
        Team::each(samples, [&](int i) { x[i] = static_cast<double>(row[i]); });
      } else {
        Team::each(samples, [&](int i) { x[i] = static_cast<double>(row[2 * i + part]); });
      }
    }
    if (pixel.flags != nullptr) set_flags<Team>(pixel, saturation, 0);
  }

  /// Sets the flags of a pixel whose samples are in place. `any_part` has those already known.
  template <class Team>
  CENTERBURST_TEAM_CODE void set_flags(const PixelSamples& pixel, const Saturation& levels,
                                       std::uint32_t any_part) const {
    const int samples = pixel.samples;
    std::uint32_t every_part = ~0U;
    for (int part = 0; part < pixel.parts; ++part) {
      const double* x = pixel.part(part);
      const RowStats stats{-Team::max(samples, [&](int i) { return -x[i]; }),
                           Team::max(samples, [&](int i) { return x[i]; }),
                           Team::sum(samples, [&](int i) { return x[i]; })};
      any_part |= stats.flags(levels);
      every_part &= stats.flags(levels);
    }
    if (!Team::is_leader()) return;
    if (pixel.zpd != nullptr && fallback_zpd >= 0) *pixel.zpd = fallback_zpd;
    const std::uint32_t lost = any_part & flag::not_finite;
    if (keeps_flags) {
      if (lost != 0 && pixel.is_usable()) *pixel.flags |= lost;
    } else {
      *pixel.flags =
          lost != 0 ? lost : (any_part & flag::saturated) | (every_part & flag::constant);
    }
  }
};

}  // namespace centerburst::op
