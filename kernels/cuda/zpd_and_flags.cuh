#pragma once

#include "kernels/cuda/launches.hpp"

namespace centerburst::cuda {

/// What a prologue or an earlier kernel has found of a pixel.
struct Earlier {
  std::uint32_t flags = 0;
  int zpd = 0;

  /// To be read before the pixel's threads next synchronise, as one of them writes it afterwards.
  __device__ static Earlier of(const BeforeFft& before, const SampleRows& rows, Index pixel) {
    return {before.flag_rule == FlagRule::fresh ? 0 : rows.flags[pixel],
            before.finds_zpd ? 0 : rows.zpd[pixel]};
  }
};

__device__ inline std::uint32_t flags_of_extremes(float low, float high, const BeforeFft& before) {
  return (low == high ? flag::constant : 0) |
         (high >= before.saturated_high || low <= before.saturated_low ? flag::saturated : 0);
}

/// Sets a pixel's flags and ZPD. `search` is called by all of its threads or by none, and may be
/// given samples that are not finite.
struct ZpdAndFlags {
  std::uint32_t flags;
  int zpd;
  /// Whether no sample is farther from the mean than that at the ZPD.
  bool zpd_is_largest;

  template <class Search>
  __device__ ZpdAndFlags(const BeforeFft& before, const SampleRows& rows, Index pixel,
                         bool is_writer, Earlier earlier, std::uint32_t found, const Search& search)
      : flags(apply_flag_rule(before.flag_rule, earlier.flags, found)),
        zpd(earlier.zpd),
        zpd_is_largest(false) {
    if (before.finds_zpd) {
      const auto first = static_cast<int>(before.find.first);
      const auto last = static_cast<int>(before.find.last);
      zpd_is_largest = last - first + 1 == rows.samples;
      zpd = first < last ? search(first, last, zpd_is_largest) : first;
      if (before.find.given.exists()) {
        const int given = *before.find.given.row<std::int32_t>(rows.first + pixel);
        if (given >= 0) zpd = given;
        zpd_is_largest = false;
      }
      const bool is_usable = (flags & flag::unusable) == 0;
      flags |= is_usable ? before.find.edge_flag(zpd) : 0;
      if (!is_usable) zpd = first;
    }
    if (is_writer) rows.zpd[pixel] = zpd, rows.flags[pixel] = flags;
  }
};

}  // namespace centerburst::cuda
