#pragma once

// Numbers that a config leaves to what a file records.

#include "core/options.hpp"
#include "datasets/cube.hpp"

namespace centerburst {

/// Replaces each `{attribute: NAME}` among the options of a source, or of the input, by its number.
/// `title` names the cube in messages.
void look_up_attributes(Options& options, const CubeReader& cube, const std::string& title);

/// Gives `opd_positions` that have no unit the one in their attribute `units`.
void look_up_unit(Options& source, const CubeReader& cube, const std::string& title);

/// Where the values of a list lie, in cm^-1: at its coordinates, or else at those in a dataset
/// `wavenumber` beside it. Empty if there are none.
std::vector<double> recorded_wavenumbers(const CubeReader& list, const std::filesystem::path& file);

}  // namespace centerburst
