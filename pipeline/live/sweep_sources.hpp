#pragma once

// The parts of a config's sources that serve one sweep of a cube, for restoring that sweep alone.

#include "pipeline/chain_set.hpp"

namespace centerburst {

/// After so many sweeps of the set's cube, the same parts serve again.
Index sweep_period(const ChainSet& cube);

/// Of a source that the set has that fit for. It has the rank of the cube, whose first axis must be
/// that of the sweeps.
std::shared_ptr<const Source> part_for_sweep(const ChainSet& cube, const SourceFit& fit,
                                             std::shared_ptr<const Source> source, Index sweep);

}  // namespace centerburst
