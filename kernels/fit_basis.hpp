#pragma once

#include <vector>

#include "core/index.hpp"

namespace centerburst {

/// The polynomials of degree 0 to `order` that are orthonormal on evenly spaced samples (Gram's),
/// one row of `samples` values for each. A least-squares fit is the projection on them.
std::vector<double> fit_basis(Index samples, int order);

}  // namespace centerburst
