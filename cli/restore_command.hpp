#pragma once

#include "cli/arguments.hpp"
#include "core/ranks.hpp"
#include "pipeline/config/config.hpp"

namespace centerburst::cli {

/// Of --set and --backend.
std::vector<Override> overrides_in(const ConfigArguments& arguments);
Config load_config(const ConfigArguments& arguments);

/// Equal for two commands if they write the same output.
std::string describe_job(const RestoreCommand& command);

/// Only the first rank prints, and writes the summary.
void run(const RestoreCommand& command, const Ranks& ranks);

}  // namespace centerburst::cli
