#pragma once

#include <filesystem>
#include <vector>

#include "pipeline/config/config.hpp"

namespace centerburst {

/// Whether `input.path` has wildcards, and no file has that very name.
bool has_pattern(const Config& config);

/// The config for one of the pattern's files.
Config config_for(Config config, const std::filesystem::path& input);

/// The files that it matches, in the order of their names, without this config's own earlier
/// outputs. Refuses two that would be written to one output, and an output that would replace one.
std::vector<std::filesystem::path> list_inputs(const Config& config);

}  // namespace centerburst
