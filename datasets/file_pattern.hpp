#pragma once

// Names of files with the wildcards *, ? and [...].

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace centerburst {

/// Whether it has wildcards, and no file has that very name.
bool is_pattern(const std::filesystem::path& path);

/// The files that match, in the order of their names, without hidden and partial ones. A folder
/// that exists means itself, even with brackets in its name. `key` is the option, for messages.
std::vector<std::string> expand_pattern(const std::filesystem::path& pattern, std::string_view key);

/// The files and folders whose names are `start`, taken literally, and then match `pattern`.
std::vector<std::string> matches_after(const std::filesystem::path& start,
                                       std::string_view pattern);

/// With its links followed, as far as it exists.
std::filesystem::path real_path(const std::filesystem::path& path);

/// A config, a summary or a report, which are often named after the measurement.
bool accompanies_a_run(const std::filesystem::path& file);

}  // namespace centerburst
