#pragma once

#include "kernels/row_stats.hpp"
#include "kernels/team.hpp"
#include "kernels/views.hpp"

namespace centerburst {

/// One pixel's interferogram while the ops on samples work on it. It is float64, so that a large DC
/// level costs no digits.
struct PixelSamples {
  static constexpr int spare_rows = 2;

  /// The real parts, the imaginary parts if there are any, and the spare rows.
  double* x;
  int samples;
  int parts;
  /// Among the pixels of the tile.
  Index number;
  std::int32_t* zpd;
  /// Null for a row of a frame, whose readings go to different pixels and are lost one by one.
  std::uint32_t* flags;

  CENTERBURST_INLINE static Index doubles(Index samples, int parts) {
    return (parts + spare_rows) * samples;
  }

  /// Pixel `i` of `rows`, with `scratch` to itself.
  CENTERBURST_INLINE PixelSamples(const SampleRows& rows, Index i, double* scratch)
      : x(scratch),
        samples(rows.samples),
        parts(rows.format.is_complex ? 2 : 1),
        number(rows.first + i),
        zpd(rows.zpd != nullptr ? rows.zpd + i : nullptr),
        flags(rows.flags != nullptr ? rows.flags + i : nullptr) {}

  [[nodiscard]] CENTERBURST_INLINE double* part(int which) const {
    return x + Index{which} * samples;
  }
  [[nodiscard]] CENTERBURST_INLINE double* spare(int which) const { return part(parts + which); }
  [[nodiscard]] CENTERBURST_INLINE bool is_usable() const {
    return flags == nullptr || (*flags & flag::unusable) == 0;
  }

  template <class Team>
  CENTERBURST_TEAM_CODE void raise(std::uint32_t flag) const {
    Team::sync();
    if (Team::is_leader()) *flags |= flag;
  }

  /// Loses the pixel if a sample no longer fits float32.
  template <class Team>
  CENTERBURST_TEAM_CODE void flag_overflow() const {
    Team::sync();
    if (!any_of<Team>(parts * samples, [&](int i) { return !(absolute(x[i]) <= FLT_MAX); })) return;
    if (flags != nullptr) return raise<Team>(flag::not_finite);
    Team::each(parts * samples, [&](int i) { x[i] = absolute(x[i]) <= FLT_MAX ? x[i] : NAN; });
    Team::sync();
  }
};

}  // namespace centerburst
