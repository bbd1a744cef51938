#pragma once

#include <optional>
#include <vector>

#include "core/index.hpp"

namespace centerburst {

/// How the scene has moved over the detector since the first frame. With x along the columns and y
/// along the rows, both from the frame's middle, what lay at (x, y) in the first frame is shifted
/// by a frame's offsets, and then turned about the middle by its rotation, from x towards y.
struct Motion {
  /// Two for each frame: columns and rows for a scan, and else rows and columns.
  std::vector<double> offsets;
  /// In radians, for each frame of a scan. Empty if it does not turn.
  std::vector<double> rotations = {};
  /// For each frame, whether its place was inferred from other frames, as it could not be measured.
  /// Empty if all could.
  std::vector<bool> is_bridged = {};
  /// The first frame about which a scan had too little detail to be measured well.
  std::optional<Index> vague_frame = {};

  [[nodiscard]] Index frames() const { return std::ssize(offsets) / 2; }
  /// For each frame its offsets, and then any rotation.
  [[nodiscard]] std::vector<double> table() const {
    if (rotations.empty()) return offsets;
    std::vector<double> values;
    for (std::size_t i = 0; i < rotations.size(); ++i)
      values.insert(values.end(), {offsets[2 * i], offsets[2 * i + 1], rotations[i]});
    return values;
  }
};

}  // namespace centerburst
