#pragma once

#include "cli/arguments.hpp"
#include "core/ranks.hpp"
#include "pipeline/config/config.hpp"

namespace centerburst::cli {

Config load_config(const ConfigArguments& arguments);

/// Only the first rank prints, and writes the summary.
void run(const RestoreCommand& command, const Ranks& ranks);

}  // namespace centerburst::cli
