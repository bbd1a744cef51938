#pragma once

#include <string_view>
#include <vector>

#include "stages/stage.hpp"

namespace centerburst {

/// Every kind of stage, in the order of a usual chain.
const std::vector<StageType>& stage_types();

/// Null if there is no stage of that canonical name.
const StageType* find_stage_type(std::string_view name);

StageType dark_stage();
StageType flat_field_stage();
StageType nonlinearity_stage();
StageType assemble_stage();
StageType steady_stage();
StageType despike_stage();
StageType brightness_correction_stage();
StageType binning_stage();
StageType dc_removal_stage();
StageType resample_opd_stage();
StageType zpd_stage();
StageType apodization_stage();
StageType phase_correction_stage();
StageType fft_stage();
StageType average_sweeps_stage();
StageType off_axis_stage();
StageType crop_stage();
StageType ratio_stage();
StageType calibration_stage();
StageType resample_stage();
StageType replace_flagged_stage();
StageType matched_filter_stage();
StageType callback_stage();

}  // namespace centerburst
