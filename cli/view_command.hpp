#pragma once

#include "cli/arguments.hpp"

namespace centerburst::cli {

void run(const ViewCommand& command);
void run(const ReportCommand& command);

}  // namespace centerburst::cli
