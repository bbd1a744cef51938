#pragma once

#include "pipeline/chain.hpp"
#include "tools/results/envelope.hpp"

namespace centerburst {

/// In radians over the wavenumber, for a pixel on its way into the chain's `fft`: the phase that
/// the correction takes out, or else that of the whole transform. NaN where there is no light.
Curve phase_curve(const Chain& chain, const ReferencePixel& pixel);

}  // namespace centerburst
