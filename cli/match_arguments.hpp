#pragma once

#include <CLI/CLI.hpp>

#include "cli/arguments.hpp"

namespace centerburst::cli {

void add_match_options(CLI::App& app, MatchCommand& command);

/// Refuses a command without a template, and fills in the template's file.
MatchCommand completed(MatchCommand command);

}  // namespace centerburst::cli
