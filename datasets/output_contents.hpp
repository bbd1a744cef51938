#pragma once

#include "datasets/opened_input.hpp"
#include "datasets/outputs/contents.hpp"

namespace centerburst {

/// The arrays and axes of a run's output.
OutputContents describe_contents(const OpenedInput& input);

/// The same for any input, of which the other arguments tell what a CubeReader would.
OutputContents describe_contents(const engine::Plan& plan, FunctionRef<Axis(Index)> describe_axis,
                                 std::vector<Attribute> attributes, std::string input_name);

}  // namespace centerburst
