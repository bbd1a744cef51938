#pragma once

#include <string>

#include "pipeline/job/summary.hpp"

namespace centerburst::cli {

/// With three digits, in the unit that suits it.
std::string format_seconds(double seconds);

std::string summary_text(const Summary& summary);

}  // namespace centerburst::cli
