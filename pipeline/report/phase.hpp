#pragma once

#include "pipeline/cube_plan.hpp"
#include "pipeline/report/envelope.hpp"

namespace centerburst::report {

/// In radians over the wavenumber, for a pixel on its way into the plan's `fft`: the phase that
/// the correction takes out, or else that of the whole transform. NaN where there is no light.
Curve phase_curve(const CubePlan& plan, const ReferencePixel& pixel);

}  // namespace centerburst::report
