#pragma once

#include "pipeline/checks/check_list.hpp"
#include "pipeline/plan.hpp"

namespace centerburst::engine {

/// Runs the checks on a few pixels, which the reference computes straight from the input and the
/// sources. The plan is fitted, and has restored nothing. They are skipped if it does not validate,
/// if its motion is still to be measured, or if even one pixel would take long to read. So many
/// `inputs` share the time.
CheckList try_checks(const Plan& plan, const Source& input, Index inputs);

}  // namespace centerburst::engine
