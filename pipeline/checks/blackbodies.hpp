#pragma once

#include "pipeline/chain.hpp"
#include "pipeline/checks/check_list.hpp"
#include "pipeline/config/config.hpp"

namespace centerburst {

/// Writes the row that a table, given by its number, has for one pixel.
using TableRowReader = FunctionRef<void(Index table, const Box& pixel, std::byte* row)>;

/// Whether the views of a calibration are swapped, by up to `pixels` of their spectra. It does
/// nothing for a chain without one.
void check_blackbodies(const Config& config, const Chain& chain, Index pixels,
                       TableRowReader read_row, CheckList& checks);

}  // namespace centerburst
