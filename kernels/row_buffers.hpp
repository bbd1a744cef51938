#pragma once

#include "kernels/butterfly.hpp"
#include "kernels/row_stats.hpp"
#include "kernels/team.hpp"
#include "kernels/views.hpp"

namespace centerburst {

/// What an op on rows reads and writes: a row for each pixel, of floats unless the op says
/// otherwise.
struct RowBuffers {
  const void* input;
  void* output;
  /// Numbers in a row: two for each complex bin.
  int input_width;
  int output_width;
  Index pixels;
  /// These are the same array unless the op crosses pixels.
  const std::uint32_t* input_flags;
  std::uint32_t* flags;
  /// The last kernel flags the pixels in whose result there is a NaN.
  bool is_last;

  template <class T = float>
  [[nodiscard]] CENTERBURST_INLINE const T* in(Index pixel) const {
    return static_cast<const T*>(input) + pixel * input_width;
  }

  template <class T = float>
  [[nodiscard]] CENTERBURST_INLINE T* out(Index pixel) const {
    return static_cast<T*>(output) + pixel * output_width;
  }
};

template <class Team, class RowOp>
CENTERBURST_TEAM_CODE void run_on_row(const RowOp& op, const RowBuffers& rows, Index pixel) {
  op.template run<Team>(rows, pixel);
  if (!rows.is_last) return;
  Team::sync();
  const float* result = rows.out(pixel);
  const bool has_nan =
      any_of<Team>(rows.output_width, [&](int k) { return !(result[k] * 0 == 0); });
  if (has_nan && Team::is_leader()) rows.flags[pixel] |= nan_flag(rows.flags[pixel]);
}

/// In float64, where no square of a float32 can overflow or vanish.
using DoubleBin = Cartesian<double>;

CENTERBURST_TEAM_CODE DoubleBin double_bin(const float* bins, Index k) {
  return {bins[2 * k], bins[2 * k + 1]};
}
CENTERBURST_TEAM_CODE double dot(DoubleBin a, DoubleBin b) { return a.re * b.re + a.im * b.im; }

/// Re(X conj P) / |P|, and Re X where P is 0.
CENTERBURST_TEAM_CODE double project(DoubleBin x, DoubleBin p) {
  return dot(p, p) == 0 ? x.re : dot(x, p) / sqrt(dot(p, p));
}

template <class T>
CENTERBURST_TEAM_CODE float finite_or_nan(T value) {
  return absolute(value) <= FLT_MAX ? static_cast<float>(value) : NAN;
}

/// Writes the mean of the members that have none of the flags `excluded`, if there are any. Returns
/// how many there are, and adds their flags to `seen`.
template <class Team, class T>
CENTERBURST_TEAM_CODE int mean_of_members(const RowBuffers& rows, Index pixel,
                                          const GatherView::Members& members,
                                          std::uint32_t excluded, std::uint32_t& seen) {
  T* out = rows.out<T>(pixel);
  int count = 0;
  for (int i = 0; i < members.count; ++i) {
    const Index member = members[i];
    if ((rows.input_flags[member] & excluded) != 0) continue;
    seen |= rows.input_flags[member];
    const T* in = rows.in<T>(member);
    if (count++ == 0) {
      Team::each(rows.output_width, [&](int k) { out[k] = in[k]; });
    } else {
      Team::each(rows.output_width, [&](int k) { out[k] += in[k]; });
    }
  }
  if (count > 1) Team::each(rows.output_width, [&](int k) { out[k] /= static_cast<T>(count); });
  return count;
}

}  // namespace centerburst
