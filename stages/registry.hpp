#pragma once

#include "stages/stage.hpp"

namespace centerburst {

/// Every kind of stage, in the order of stage::Any.
const std::vector<StageType>& stage_types();

/// Null if there is no stage of that canonical name.
const StageType* find_stage_type(std::string_view name);

}  // namespace centerburst
