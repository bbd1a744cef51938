#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/function_ref.hpp"
#include "datasets/outputs/contents.hpp"

namespace centerburst {

/// In a table with a row for each spectrum, the column of its positions along one pixel axis.
struct MapColumn {
  /// `map_`, and then letters, digits and `_`.
  std::string name;
  /// Among the pixel axes. Empty for a direction in which the map does not extend.
  std::optional<Index> axis;

  /// For each row the coordinate, or the index if the axis has no numbers.
  void for_each_position(const OutputContents& contents, FunctionRef<void(double)> visit) const;
};

/// `map_x` and `map_y`, and a column for each further axis. Axes that are named after x or y are
/// those. Otherwise x is the last axis and y the one before it, sweeps aside.
std::vector<MapColumn> map_columns(const OutputContents& contents);

}  // namespace centerburst
