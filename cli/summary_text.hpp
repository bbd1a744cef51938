#pragma once

#include <string>

#include "tools/restore/summary.hpp"

namespace centerburst::cli {

std::string summary_text(const Summary& summary);

}  // namespace centerburst::cli
