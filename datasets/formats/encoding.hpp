#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "datasets/cube.hpp"

namespace centerburst::formats {

/// The parts of a cube for which its file holds nothing.
struct Gaps {
  std::vector<Box> boxes;
  /// As in CubeReader::why_missing.
  std::string reason;
};

/// How a stored number x stands for the sample offset + scale x + curvature x^2.
struct Encoding {
  /// What the bits are, where the stored type does not say.
  enum class Bits { as_typed, unsigned_integer, float16 };

  double offset = 0;
  double scale = 1;
  double curvature = 0;
  /// Stored numbers that stand for NaN.
  std::vector<double> missing = {};
  /// So do those outside these.
  double least_valid = -std::numeric_limits<double>::infinity();
  double most_valid = std::numeric_limits<double>::infinity();
  /// And so does whatever is read here.
  Gaps gaps = {};
  Bits bits = Bits::as_typed;
  /// As in CubeInfo, for a scale or a mark.
  bool was_misread = false;

  [[nodiscard]] bool changes_values() const { return offset != 0 || scale != 1 || curvature != 0; }
};

/// Delivers the samples as floats that are wide enough to lose nothing. A cube that needs no
/// decoding comes back as it is.
std::unique_ptr<CubeReader> decode_cube(std::unique_ptr<CubeReader> stored, Encoding encoding);

}  // namespace centerburst::formats
