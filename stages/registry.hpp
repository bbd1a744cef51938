#pragma once

#include <string_view>
#include <vector>

#include "stages/stage.hpp"

namespace centerburst {

/// Every kind of stage, in the order of a usual chain.
const std::vector<StageType>& stage_types();

/// Null if there is no stage of that canonical name.
const StageType* find_stage_type(std::string_view name);

StageType dc_removal_stage();
StageType zpd_stage();
StageType apodization_stage();
StageType phase_correction_stage();
StageType fft_stage();
StageType crop_stage();

}  // namespace centerburst
