#pragma once

#include <vector>

#include "datasets/cube.hpp"

namespace centerburst::formats {

/// Collects a file's attributes as CubeReader::attributes() promises them.
class Metadata {
 public:
  /// Twice this would pass the 64 kB that HDF5 allows an attribute.
  static constexpr Index most_value_bytes = 32 * kibibyte;

  /// Leaves out an attribute whose name is taken, and one that is empty or too large.
  void add(Attribute attribute);
  [[nodiscard]] const std::vector<Attribute>& all() const { return attributes_; }

 private:
  std::vector<Attribute> attributes_;
  Index bytes_ = 0;
};

}  // namespace centerburst::formats
