#pragma once

#include "tools/simulate/simulation.hpp"

namespace centerburst {

/// How far the scene has moved over the detector since the first frame, in pixels.
struct SceneOffset {
  double rows;
  double columns;
};

/// A staring camera's frames count through the samples of each sweep in turn.
SceneOffset scene_offset(const Simulation& simulation, Index frame);

/// The frames of a push-broom scan, and the ground lines that every column sees.
struct ScanExtent {
  Index frames;
  Index lines;
  /// The mean, in columns a frame, which is also the distance between lines.
  double speed;
};

/// The fewest frames that give the lines asked for. A shaken path may allow only a few lines more.
ScanExtent scan_extent(const Simulation& simulation);

/// About how many frames that is, without following the path.
double nominal_frames(const Simulation& simulation);

}  // namespace centerburst
