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
  /// The pixel whose rows come first. In an epilogue they are the only ones.
  Index first = 0;

  template <class T = float>
  [[nodiscard]] CENTERBURST_INLINE const T* in(Index pixel) const {
    return static_cast<const T*>(input) + (pixel - first) * input_width;
  }

  template <class T = float>
  [[nodiscard]] CENTERBURST_INLINE T* out(Index pixel) const {
    return static_cast<T*>(output) + (pixel - first) * output_width;
  }
};

/// Flags a pixel whose result has a NaN.
template <class Team>
CENTERBURST_TEAM_CODE void flag_nans(const float* result, int width, std::uint32_t& flags) {
  const bool has_nan =
      any_of<Team>(width, [&](int k) { return !(absolute(result[k]) <= FLT_MAX); });
  if (has_nan && Team::is_leader()) flags |= nan_flag(flags);
}

template <class Team, class RowOp>
CENTERBURST_TEAM_CODE void run_on_row(const RowOp& op, const RowBuffers& rows, Index pixel) {
  op.template run<Team>(rows, pixel);
  if (!rows.is_last) return;
  Team::sync();
  flag_nans<Team>(rows.out(pixel), rows.output_width, rows.flags[pixel]);
}

using ComplexBin = Cartesian<float>;

CENTERBURST_TEAM_CODE ComplexBin complex_bin(const float* bins, Index k) {
#ifdef __CUDACC__
  return bits_as<ComplexBin>(reinterpret_cast<const float2*>(bins)[k]);
#else
  return {bins[2 * k], bins[2 * k + 1]};
#endif
}

/// Spelt out, so that every copy of it rounds alike wherever a pixel lies in its batch.
CENTERBURST_TEAM_CODE float dot(ComplexBin a, ComplexBin b) {
#ifdef __CUDACC__
  return fmaf(a.re, b.re, a.im * b.im);
#else
  return a.re * b.re + a.im * b.im;
#endif
}

CENTERBURST_TEAM_CODE ComplexBin operator*(ComplexBin a, float b) { return {a.re * b, a.im * b}; }

/// The power of two that brings a bin to about 1, where its square can neither overflow nor vanish.
CENTERBURST_TEAM_CODE float gain_for(ComplexBin a) {
  return inverse_magnitude_of(greater(absolute(a.re), absolute(a.im)));
}

/// Re(X conj P) / |P|, and Re X where P is 0.
CENTERBURST_TEAM_CODE float project(ComplexBin x, ComplexBin p) {
  const ComplexBin q = p * gain_for(p);
  const float projection = dot(x, q * quick_quotient(1, sqrtf(dot(q, q))));
  return dot(q, q) == 0 ? x.re : projection;
}

CENTERBURST_TEAM_CODE float finite_or_nan(float value) {
  return absolute(value) <= FLT_MAX ? value : NAN;
}

/// Writes the mean of the members that have none of the flags `excluded`, if there are any. Returns
/// how many there are, and adds their flags to `seen`.
template <class Team, class T>
CENTERBURST_TEAM_CODE int mean_of_members(const RowBuffers& rows, Index pixel,
                                          const GatherView::Members& members,
                                          std::uint32_t excluded, std::uint32_t& seen) {
  int count = 0;
  for (int i = 0; i < members.count; ++i) {
    const std::uint32_t flags = rows.input_flags[members[i]];
    if ((flags & excluded) == 0) seen |= flags, ++count;
  }
  T* out = rows.out<T>(pixel);
  // Each member is scaled first, so that the sum stays within float32's range.
  const float gain = inverse_magnitude_of(static_cast<float>(2 * count));
  bool is_first = true;
  for (int i = 0; i < members.count; ++i) {
    const Index member = members[i];
    if ((rows.input_flags[member] & excluded) != 0) continue;
    const T* in = rows.in<T>(member);
    Team::fill(out, rows.output_width,
               [&](int k) { return in[k] * gain + (is_first ? T{} : out[k]); });
    is_first = false;
  }
  if (count == 0) return 0;
  const float divisor = static_cast<float>(count) * gain;
  Team::fill(out, rows.output_width, [&](int k) { return out[k] / divisor; });
  return count;
}

}  // namespace centerburst
