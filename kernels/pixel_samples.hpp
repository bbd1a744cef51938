#pragma once

#include "kernels/row_stats.hpp"
#include "kernels/team.hpp"
#include "kernels/views.hpp"

namespace centerburst {

/// A level near most of a row's values, from three of them. Subtracting it takes a pedestal off
/// before the values are rounded to float32, and one spike or a centre burst cannot move it far.
template <class Value>
CENTERBURST_TEAM_CODE Precise typical_level(int count, const Value& value) {
  return median(value(count / 4), value(count / 2), value(count - 1 - count / 4));
}

/// One pixel's interferogram while the ops on samples work on it. Each thread of the team has a
/// copy of this, and all keep theirs alike. The team is synchronised between ops. `Number` is
/// Precise.
template <class Number>
struct BasicPixelSamples {
  /// The real parts, the imaginary parts if there are any, and the ops' spare bytes.
  Number* x;
  int samples;
  int parts;
  /// Among the pixels of the tile.
  Index number;
  /// A row of a frame has no flags: its readings go to different pixels, and are lost one by one.
  bool is_frame_row;
  std::uint32_t flags = 0;
  int zpd = 0;
  /// About the largest |x|.
  float largest = 0;

  /// Pixel `i` of `rows`, with `scratch` to itself.
  CENTERBURST_TEAM_CODE BasicPixelSamples(const SampleRows& rows, Index i, void* scratch)
      : x(static_cast<Number*>(scratch)),
        samples(rows.samples),
        parts(rows.format.is_complex ? 2 : 1),
        number(rows.first + i),
        is_frame_row(rows.flags == nullptr) {}

  [[nodiscard]] CENTERBURST_TEAM_CODE Number* part(int which) const {
    return x + Index{which} * samples;
  }
  /// As many bytes as the op's `spare_bytes` asks for.
  template <class T>
  [[nodiscard]] CENTERBURST_TEAM_CODE T* spare() const {
    return reinterpret_cast<T*>(part(parts));
  }
  [[nodiscard]] CENTERBURST_TEAM_CODE bool is_usable() const {
    return (flags & flag::unusable) == 0;
  }
  /// Of the real parts.
  [[nodiscard]] CENTERBURST_TEAM_CODE Number level() const {
    return typical_level(samples, [&](int i) { return x[i]; });
  }

  /// Team::replace on all samples, after which it checks their range.
  template <class Team, class Change>
  CENTERBURST_TEAM_CODE void replace(const Change& change) {
    MagnitudeBits peak = 0;
    for (int which = 0; which < parts; ++which)
      peak = greater(peak, Team::replace(part(which), samples, change));
    note_peak<Team>(peak);
  }

  /// Loses the pixel if a sample no longer fits float32.
  template <class Team>
  CENTERBURST_TEAM_CODE void check_range() {
    Team::sync();
    note_peak<Team>(Team::max(parts * samples, [&](int i) { return magnitude_bits(x[i]); }));
  }

  /// The same, which needs no look at the samples if their `bound` fits.
  template <class Team>
  CENTERBURST_TEAM_CODE void check_range(float bound) {
    largest = bound;
    if (!(bound <= FLT_MAX / 2)) check_range<Team>();
  }

 private:
  template <class Team>
  CENTERBURST_TEAM_CODE void note_peak(MagnitudeBits bits) {
    const auto peak = bits_as<Plain>(bits);
    largest = static_cast<float>(lesser<Plain>(peak, FLT_MAX));
    if (peak <= FLT_MAX) return;
    if (!is_frame_row) {
      flags |= flag::not_finite;
      return;
    }
    for (int which = 0; which < parts; ++which) {
      Number* row = part(which);
      Team::each(samples, [&](int i) { row[i] = within_float_range(row[i]); });
    }
  }
};

using PixelSamples = BasicPixelSamples<Precise>;

}  // namespace centerburst
