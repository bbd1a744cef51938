#pragma once

#include "pipeline/chain.hpp"
#include "pipeline/checks/check_list.hpp"
#include "pipeline/config/config.hpp"
#include "pipeline/tables.hpp"

namespace centerburst {

/// Whether the views of a calibration are swapped, by up to `pixels` of their spectra. It does
/// nothing for a chain without one.
void check_blackbodies(const Config& config, const Chain& chain, Index pixels, TableReader read_row,
                       CheckList& checks);

}  // namespace centerburst
