#pragma once

#include <filesystem>
#include <string>

#include "tools/simulate/simulation.hpp"

namespace centerburst {

struct SimulatedFile {
  std::filesystem::path path;
  /// Stores the OPD as the first axis, as a camera does, and not as the last.
  bool frame_first = false;
  bool with_truth = true;
  /// Replaces files that the simulator did not write, or that were changed since.
  bool force = false;
};

/// Writes the cube, and beside it a config that restores it. Returns the config's path.
std::filesystem::path write_simulation(const Simulation& simulation, const SimulatedFile& file);

/// The cube's size in words.
std::string describe_size(const Simulation& simulation);

}  // namespace centerburst
