#pragma once

#include <vector>

#include "tools/simulate/motion.hpp"

namespace centerburst {

/// What a point of the ground sends out, as multiples of the mean.
struct GroundPoint {
  float brightness = 0;
  float gas = 0;
};

/// No point lies further from the mean than so many times the rms.
inline constexpr float texture_peak = 3;

/// What a box of (row, column) pixels sees of an endless ground that has moved by `offset`, row by
/// row. The ground is a sum of Gaussians, so a fractional offset needs no interpolation.
std::vector<GroundPoint> render_texture(const Simulation& simulation, const Box& pixels,
                                        SceneOffset offset);

}  // namespace centerburst
