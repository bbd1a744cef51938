#pragma once

#include "kernels/cuda/group.cuh"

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

/// Finds a pixel's flags and ZPD.
struct ZpdAndFlags {
  std::uint32_t flags;
  int zpd;
  /// Whether no sample is farther from the mean than that at the ZPD.
  bool zpd_is_largest = false;
  /// If so, `write` needs the sum of the squares of the samples. All lanes of a warp have the same.
  bool has_searched = false;

  /// search(first, last, is_all) gives a Peak. All lanes of a warp call it or none, and it may be
  /// given samples that are not finite. `has_offset` lets a kernel that has none lose its code.
  template <class Search>
  __device__ ZpdAndFlags(const BeforeFft& before, const SampleRows& rows, Index pixel,
                         Earlier earlier, std::uint32_t found, bool has_offset,
                         const Search& search)
      : flags(apply_flag_rule(before.flag_rule, earlier.flags, found)), zpd(earlier.zpd) {
    if (!before.finds_zpd) return;
    const auto first = static_cast<int>(before.find.first);
    const auto last = static_cast<int>(before.find.last);
    const TableView& table = before.find.given;
    const int given = table.exists() ? *table.row<std::int32_t>(rows.first + pixel) : -1;
    const bool is_all = last - first + 1 == rows.samples;
    has_searched = first < last && (!table.exists() || __any_sync(whole_warp, given < 0));
    peak_ = has_searched ? search(first, last, is_all) : Peak{first};
    zpd_is_largest = is_all && !table.exists() && !has_offset;
    const bool is_usable = (flags & flag::unusable) == 0;
    zpd = !is_usable ? first : given >= 0 ? given : peak_.at;
    flags |= is_usable ? before.find.edge_flag(zpd) : 0;
    if (has_offset && is_usable && given < 0) zpd = before.find.centre(zpd, rows.first + pixel);
    needs_burst_ = has_searched && is_usable && given < 0;
  }

  /// For one of the pixel's threads.
  __device__ void write(const BeforeFft& before, const SampleRows& rows, Index pixel,
                        float squares) const {
    rows.zpd[pixel] = zpd;
    rows.flags[pixel] = flags | (needs_burst_ ? before.find.burst.flag_for(peak_, squares) : 0);
  }

 private:
  Peak peak_{};
  bool needs_burst_ = false;
};

}  // namespace centerburst::cuda
