#pragma once

// A coarse phase is known at every so many bins, its nodes, and between them it is linear. Angles
// are in turns, so that wrapping them is a rounding. Without branches, all this vectorises.

#include "kernels/row_buffers.hpp"

namespace centerburst {

/// The same direction, from -1/2 to 1/2.
CENTERBURST_TEAM_CODE float wrapped(float turns) {
  // A float of this size has no fraction.
  constexpr float whole = 0x1.8p23F;
  return turns - ((turns + whole) - whole);
}

/// arg P, and 0 where P is 0.
CENTERBURST_TEAM_CODE float turns_of(ComplexBin p) {
  const float across = absolute(p.re);
  const float up = absolute(p.im);
  const float small = lesser(across, up);
  const float large = greater(greater(across, up), FLT_MIN);
  // Measured from the nearer of an axis and a diagonal, the tangent is at most tan(pi / 8).
  const bool is_steep = small > 0.41421356F * large;
  const float x = (is_steep ? small - large : small) / (is_steep ? small + large : large);
  float series = 0;
  unrolled<8>([&](int n) { series = 1 / static_cast<float>(15 - 2 * n) - x * x * series; });
  const float in_octant = x * series * 0.15915494F + (is_steep ? 0.125F : 0.0F);
  const float in_quadrant = up > across ? 0.25F - in_octant : in_octant;
  const float in_half = p.re < 0 ? 0.5F - in_quadrant : in_quadrant;
  return p.im < 0 ? -in_half : in_half;
}

/// The angle at `share` of the shorter way from one node's to the next one's.
CENTERBURST_TEAM_CODE float turns_between(float from, float to, float share) {
  return from + share * wrapped(to - from);
}

/// exp(2 pi i turns)
CENTERBURST_TEAM_CODE ComplexBin phasor(float turns) {
  constexpr float radians = 6.283185307F;
  const float angle = wrapped(turns);
#ifdef __CUDACC__
  return {__cosf(radians * angle), __sinf(radians * angle)};
#else
  // For up to a quarter turn.
  const auto sine = [](float some) CENTERBURST_INLINED {
    const float x = radians * some;
    float series = 1;
    unrolled<5>([&](int n) {
      series = 1 - x * x * series * (1 / static_cast<float>((11 - 2 * n) * (10 - 2 * n)));
    });
    return x * series;
  };
  const float to_quarter = 0.25F - absolute(angle);
  const float up = sine(0.25F - absolute(to_quarter));
  return {sine(to_quarter), angle < 0 ? -up : up};
#endif
}

/// Re(X exp(-i phase)), for an X that has still to be turned by `to_zpd`. For a signed projection,
/// `centre` has the sign of x[z], and else it is 0.
CENTERBURST_TEAM_CODE float project_on_turns(ComplexBin x, float to_zpd, float phase,
                                             float centre) {
  const float projection = dot(x, phasor(phase - to_zpd));
  return (0.25F - absolute(wrapped(phase))) * centre < 0 ? -projection : projection;
}

}  // namespace centerburst
