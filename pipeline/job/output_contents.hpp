#pragma once

#include "datasets/outputs/contents.hpp"
#include "pipeline/job/opened_input.hpp"

namespace centerburst {

/// The arrays and axes of a job's output.
OutputContents describe_contents(const OpenedInput& input);

}  // namespace centerburst
