#pragma once

// The files that a pattern or a folder names as sweeps.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/config/config.hpp"

namespace centerburst {

/// At least one, in natural order, without the configs and the results of runs that lie among them.
/// `key` is the option, for messages.
std::vector<std::string> list_sweep_files(const std::filesystem::path& named, std::string_view key,
                                          const Config& config);

/// Among files that are numbered one by one, the first before which an odd number of them is
/// missing.
std::optional<std::string> file_after_odd_gap(const std::vector<std::string>& files);

}  // namespace centerburst
