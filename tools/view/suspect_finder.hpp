#pragma once

#include <array>
#include <mutex>

#include "core/flag_names.hpp"
#include "pipeline/checks/check_list.hpp"
#include "tools/results/result_tiles.hpp"

namespace centerburst::view {

/// Finds pixels to show for the warnings of a run: the first with each flag, and those with the
/// earliest and the latest ZPD.
class SuspectFinder {
 public:
  explicit SuspectFinder(const Shape& pixels) : all_(Box::whole(pixels)) { firsts_.fill(none); }

  /// Threads may call it at once.
  void observe(const ResultTile& tile);
  /// A list of {text, flags, usual_zpds, pixels}.
  [[nodiscard]] Json describe_warnings(const CheckList& checks) const;

 private:
  static constexpr Index none = std::numeric_limits<Index>::max();
  /// A ZPD, and the number of its pixel.
  using Burst = std::pair<Index, Index>;

  [[nodiscard]] std::vector<Shape> positions_of(const Suspects& suspects) const;

  Box all_;
  std::mutex mutex_;
  std::array<Index, flag_names.size()> firsts_{};
  Burst earliest_{none, none};
  Burst latest_{-1, none};
};

}  // namespace centerburst::view
