#pragma once

#include "tools/simulate/simulated_file.hpp"

namespace centerburst {

/// Refuses bad values and defects that do not go together, in the words of the command line.
void check_simulation(const Simulation& simulation, const SimulatedFile& file);

}  // namespace centerburst
