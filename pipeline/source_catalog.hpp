#pragma once

#include <memory>
#include <vector>

#include "centerburst/callback.hpp"
#include "pipeline/geometry.hpp"

namespace centerburst {

/// The arrays that a config's sources stand for, and the functions of its callbacks.
class SourceCatalog {
 public:
  virtual ~SourceCatalog() = default;
  [[nodiscard]] virtual ArrayInfo describe(const Options& source) const = 0;
  /// All numbers of an array, two for each complex value.
  [[nodiscard]] virtual std::vector<double> read_values(const Options& source) const = 0;
  [[nodiscard]] virtual std::shared_ptr<const Callback> callback(const Options& stage) const = 0;
};

}  // namespace centerburst
