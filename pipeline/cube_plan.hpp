#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/program.hpp"
#include "stages/stage.hpp"

namespace centerburst {

/// A chain of stages bound to one cube of interferograms.
struct CubePlan {
  /// The memory that the reference takes for one pixel.
  [[nodiscard]] Index reference_bytes() const;
  /// In cm^-1: one over the largest OPD that reaches the transform.
  [[nodiscard]] double resolution(Index zpd) const;
  [[nodiscard]] std::vector<std::string> warnings(Index zpd) const;

  /// The pixels of a tile, with all their sweeps. Its batch may have the ZPDs of others too.
  [[nodiscard]] Box own_zpds(Box tile) const;

  std::vector<std::shared_ptr<const Stage>> stages;
  Program program;
  Signal output;
  /// The most values that a pixel has between two stages.
  Index longest = 0;
};

}  // namespace centerburst
