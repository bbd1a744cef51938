#pragma once

#include <memory>
#include <vector>

#include "datasets/cube.hpp"

namespace centerburst::formats {

/// How a stored number x stands for the sample offset + scale x + curvature x^2.
struct Encoding {
  /// What the bits are, where the stored type does not say.
  enum class Bits { as_typed, unsigned_integer, float16 };

  double offset = 0;
  double scale = 1;
  double curvature = 0;
  /// Stored numbers that stand for NaN.
  std::vector<double> missing = {};
  Bits bits = Bits::as_typed;

  [[nodiscard]] bool changes_values() const { return offset != 0 || scale != 1 || curvature != 0; }
};

/// Delivers the samples as floats that are wide enough to lose nothing. A cube that needs no
/// decoding comes back as it is.
std::unique_ptr<CubeReader> decode_cube(std::unique_ptr<CubeReader> stored, Encoding encoding);

}  // namespace centerburst::formats
