#pragma once

#include <vector>

#include "pipeline/geometry.hpp"

namespace centerburst {

/// The arrays that a config's sources stand for.
class SourceCatalog {
 public:
  virtual ~SourceCatalog() = default;
  [[nodiscard]] virtual ArrayInfo describe(const Options& source) const = 0;
  /// All numbers of an array, two for each complex value.
  [[nodiscard]] virtual std::vector<double> read_values(const Options& source) const = 0;
};

}  // namespace centerburst
