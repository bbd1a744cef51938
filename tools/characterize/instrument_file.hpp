#pragma once

#include "tools/characterize/characterization.hpp"

namespace centerburst::characterize {

/// Refuses to replace one of `files_in_use`, or unless forced a file that this did not write.
void check_instrument_file(const std::filesystem::path& path,
                           const std::vector<std::filesystem::path>& files_in_use, bool force);

/// Writes the maps and the findings, whole or not at all.
void write_instrument_file(const Characterization& characterization, const Config& config);

}  // namespace centerburst::characterize
