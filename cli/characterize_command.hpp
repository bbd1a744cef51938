#pragma once

#include "cli/arguments.hpp"

namespace centerburst::cli {

void run(const CharacterizeCommand& command);

}  // namespace centerburst::cli
