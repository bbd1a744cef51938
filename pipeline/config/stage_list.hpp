#pragma once

#include <optional>
#include <vector>

#include "pipeline/config/tree.hpp"
#include "stages/stage.hpp"

namespace centerburst {

struct StageConfig {
  const StageType* type;
  Options options;
};

/// Whether the order allows it.
bool may_follow(const StageType& later, const StageType& earlier);

/// What the other sections say that implies a stage.
struct Acquisition {
  bool has_sweeps;
  bool has_positions;
  bool has_laser_signal;
  bool has_scan;
  bool has_spectra;
};

/// The position of the first stage of that name, or -1.
Index find_stage(const std::vector<StageConfig>& stages, std::string_view name);

/// Reads `stages`, inserts the implied ones, applies the overrides whose keys lie within a stage,
/// and checks the order. With `recorded`, the list may be missing: see recorded_list.hpp.
std::vector<StageConfig> read_stages(const ConfigNode& list, const std::vector<Override>& overrides,
                                     const Acquisition& acquisition,
                                     const std::optional<std::vector<ConfigNode>>& recorded = {});

}  // namespace centerburst
