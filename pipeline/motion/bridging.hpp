#pragma once

// From what could be measured to a place for every frame. Both give nothing if too little could.

#include "kernels/motion.hpp"
#include "pipeline/motion/tracker.hpp"

namespace centerburst {

/// Adds up the frames' links. Over a gap, the speed goes evenly from that before it to that after
/// it. A rotation is reported only if it matters to frames of this size, and is beyond doubt.
std::optional<Motion> bridge_scan(std::vector<std::optional<Link>> links, Plane frame);

/// Over a gap, the scene goes straight from one known place to the next.
std::optional<Motion> bridge_jitter(const std::vector<std::optional<Point>>& places);

}  // namespace centerburst
