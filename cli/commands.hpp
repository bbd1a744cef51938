#pragma once

#include "cli/arguments.hpp"

namespace centerburst::cli {

void run(const InspectCommand& command);
void run(const InitCommand& command);
void run(const BenchCommand& command);
void run(const MatchCommand& command);
void run(const SimulateCommand& command);
void run(const PrintCommand& command);

}  // namespace centerburst::cli
