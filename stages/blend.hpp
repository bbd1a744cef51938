#pragma once

#include "stages/stage.hpp"

namespace centerburst {

/// x <- share x + (1 - share) the table's. It ends the chain of the later of two views.
std::unique_ptr<Stage> make_blend(TableSlot table, double share);

}  // namespace centerburst
