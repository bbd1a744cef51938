#pragma once

// With `input.processing: recorded`, a file gives the stages up to the transform, and the config
// changes them or adds to them. Each node here is a stage's options, under its name as their key.

#include <vector>

#include "core/config_node.hpp"

namespace centerburst {

/// Stands in until the file is open, so that the rest of a config can be checked.
std::vector<ConfigNode> usual_recorded_stages();

/// A listed stage that is among the recorded ones changes the options that it gives. Any other goes
/// after them all, or before them if it works on samples.
std::vector<ConfigNode> join_with_recorded(std::vector<ConfigNode> listed,
                                           std::vector<ConfigNode> recorded);

/// Refuses an option that reads `to_fill_in`, as a recorded one does that the file leaves open.
void require_known_options(const std::vector<ConfigNode>& stages);

}  // namespace centerburst
