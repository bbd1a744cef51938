#pragma once

#include "stages/stage.hpp"

namespace centerburst {

/// Takes the place of the mean of the sweeps, for the noise and the uncertainty. `input` has them.
std::unique_ptr<Stage> make_standard_error(const op::SweepChoice& choice, const Signal& input,
                                           StageContext& context);

}  // namespace centerburst
