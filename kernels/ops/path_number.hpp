#pragma once

#include "kernels/views.hpp"

namespace centerburst::op {

/// Which of several paths a pixel's samples were taken along.
struct PathNumber {
  /// Without it there is only one.
  TableView table;

  [[nodiscard]] CENTERBURST_TEAM_CODE Index of(Index pixel) const {
    return table.exists() ? static_cast<Index>(plain(precise(*table.row<double>(pixel)))) : 0;
  }
};

}  // namespace centerburst::op
