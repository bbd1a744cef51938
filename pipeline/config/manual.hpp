#pragma once

#include <string>

namespace centerburst {

/// Every section, stage and option, as the Markdown of docs/options.md.
std::string options_manual();

/// The stages and the names of their options, for --help.
std::string stages_overview();

}  // namespace centerburst
