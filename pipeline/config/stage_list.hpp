#pragma once

#include <vector>

#include "pipeline/config/tree.hpp"
#include "stages/stage.hpp"

namespace centerburst {

struct StageConfig {
  const StageType* type;
  Options options;
};

/// Reads `stages`, inserts the implied ones, applies the overrides whose keys lie within a stage,
/// and checks the order.
std::vector<StageConfig> read_stages(const ConfigNode& list,
                                     const std::vector<Override>& overrides);

}  // namespace centerburst
