#pragma once

#include "kernels/survey/work.hpp"

namespace centerburst {

/// From the spectra of the two views, fills in `lit` and the members after it. It leaves no cells
/// if they have too few bins with light.
void find_lit_band(const survey::Scan& scan, survey::Views& views);

}  // namespace centerburst
