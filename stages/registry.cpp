#include "stages/registry.hpp"

#include <algorithm>

namespace centerburst {

const std::vector<StageType>& stage_types() {
  static const std::vector<StageType> types{
      dark_stage(),                   //
      flat_field_stage(),             //
      nonlinearity_stage(),           //
      assemble_stage(),               //
      steady_stage(),                 //
      despike_stage(),                //
      brightness_correction_stage(),  //
      binning_stage(),                //
      dc_removal_stage(),             //
      resample_opd_stage(),           //
      zpd_stage(),                    //
      apodization_stage(),            //
      phase_correction_stage(),       //
      fft_stage(),                    //
      average_sweeps_stage(),         //
      off_axis_stage(),               //
      crop_stage(),                   //
      ratio_stage(),                  //
      calibration_stage(),            //
      resample_stage(),               //
      replace_flagged_stage(),        //
      matched_filter_stage(),         //
      callback_stage(),               //
  };
  return types;
}

const StageType* find_stage_type(std::string_view name) {
  const auto found = std::ranges::find(stage_types(), name, &StageType::name);
  return found != stage_types().end() ? &*found : nullptr;
}

}  // namespace centerburst
