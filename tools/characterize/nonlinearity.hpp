#pragma once

#include "tools/characterize/bad_pixels.hpp"

namespace centerburst::characterize {

/// The a2 that makes x + a2 x^2 linear in the light, for the readings x after `dark` and
/// `flat_field`.
Result<Estimate> estimate_nonlinearity(const Readings& readings,
                                       const std::optional<BadPixels>& bad);

}  // namespace centerburst::characterize
