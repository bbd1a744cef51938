#pragma once

#include "stages/stage.hpp"

namespace centerburst {

/// What `resample_opd` is for samples at even times, whose paths have instants. `path_numbers` is
/// the table of each pixel's path.
std::unique_ptr<Stage> make_resample_in_time(const Signal& signal, TableSlot path_numbers,
                                             StageContext& context);

}  // namespace centerburst
