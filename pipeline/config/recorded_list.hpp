#pragma once

// With `input.processing: recorded`, a file gives the stages up to the transform, and the config
// changes them or adds to them. Each node here is a stage's options, under its name as their key.

#include <vector>

#include "core/config_node.hpp"

namespace centerburst {

/// Adds the recorded stages that `listed` neither has nor replaces, as yet without options. Other
/// listed stages go after them all, or before them if they work on samples.
std::vector<ConfigNode> with_recorded_stages(std::vector<ConfigNode> listed);

/// Adds each recorded option, unless the config mentions it or one that it depends on. One that
/// reads `to_fill_in` is left open by the file, and is refused.
void add_recorded_options(const std::vector<ConfigNode>& recorded, std::vector<ConfigNode>& stages);

}  // namespace centerburst
