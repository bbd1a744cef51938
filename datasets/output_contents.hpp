#pragma once

#include "datasets/opened_input.hpp"
#include "datasets/outputs/contents.hpp"

namespace centerburst {

/// The arrays and axes of a run's output.
OutputContents describe_contents(const OpenedInput& input);

}  // namespace centerburst
