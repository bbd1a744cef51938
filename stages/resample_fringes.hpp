#pragma once

#include "stages/stage.hpp"

namespace centerburst {

/// What `resample_opd` is for a scan whose rows have paths of their own. `path_numbers` is the
/// table of each pixel's path.
std::unique_ptr<Stage> make_resample_fringes(const Signal& signal, TableSlot path_numbers,
                                             StageContext& context);

}  // namespace centerburst
