#pragma once

#include "core/ranks.hpp"
#include "datasets/opened_input.hpp"
#include "pipeline/checks/check_list.hpp"

namespace centerburst {

/// The checks of what the files say of themselves, and of what reading them has shown on any rank.
/// It also warns of an output whose name promises another format.
CheckList check_files(const OpenedInput& input, const Ranks& ranks);

}  // namespace centerburst
