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
/// outputs and, if it transforms, any spectra of ours. Refuses two that would be written to one
/// output, and an output that would replace one.
std::vector<std::filesystem::path> list_inputs(const Config& config);

/// All files that the outputs of those inputs consist of.
std::vector<std::filesystem::path> list_outputs(const Config& config,
                                                const std::vector<std::filesystem::path>& inputs);

/// Refuses a target that is one of the files that any of the inputs is read from. If one of the
/// targets exists, it opens them all.
void refuse_to_replace_inputs(const Config& config,
                              const std::vector<std::filesystem::path>& inputs,
                              const std::vector<std::filesystem::path>& targets);

}  // namespace centerburst
