#pragma once

#include "pipeline/config/config.hpp"

namespace centerburst {

/// Says in which file the `laser_signal` or the `opd_positions` of a source of interferograms lie,
/// where the config does not: in the source's own. A source in another file that is laid out like
/// the input's takes its laser signal from the same dataset there.
void locate_own_paths(Config& config);

}  // namespace centerburst
