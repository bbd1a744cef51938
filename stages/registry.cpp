#include "stages/registry.hpp"

#include <algorithm>

namespace centerburst {

const std::vector<StageType>& stage_types() {
  static const std::vector<StageType> types{
      dc_removal_stage(),        //
      zpd_stage(),               //
      apodization_stage(),       //
      phase_correction_stage(),  //
      fft_stage(),               //
      crop_stage(),              //
  };
  return types;
}

const StageType* find_stage_type(std::string_view name) {
  const auto found = std::ranges::find(stage_types(), name, &StageType::name);
  return found != stage_types().end() ? &*found : nullptr;
}

}  // namespace centerburst
