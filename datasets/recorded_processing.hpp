#pragma once

#include "pipeline/config/config.hpp"

namespace centerburst {

/// For `input.processing: recorded`: opens the input, or the first file of its sweeps, and takes
/// from it the axes, the step and the stages' options that the config does not give. The config
/// then runs as any other.
void adopt_recorded_processing(Config& config);

}  // namespace centerburst
