#pragma once

#include <string>

#include "tools/simulate/simulated_file.hpp"

namespace centerburst {

/// A config, to lie beside the cube, with a stage for each of its defects.
std::string simulated_config(const Simulation& simulation, const SimulatedFile& file);

}  // namespace centerburst
