#pragma once

#include "pipeline/plan.hpp"
#include "tools/view/reply.hpp"

namespace centerburst::view {

/// Takes the one pixel of a finished tile through the float64 reference, and describes what it
/// meets: its interferogram, ZPD, window, ramp and phase, and the spectra of its sources. Of sweeps
/// that are averaged it follows one, and of binned pixels the block.
Json trace_pixel(const engine::Plan& plan, const Tile& tile, Index sweep, Payload& payload);

}  // namespace centerburst::view
