#pragma once

// `{stem}` and `{name}`, with which the paths of outputs and sources follow the input's.

#include <string>
#include <string_view>

#include "pipeline/config/config.hpp"

namespace centerburst {

bool has_placeholder(std::string_view path);

/// `{name}` stands for the name of the input's file, and `{stem}` for that without its ending. For
/// frames both are the folder's name, and for sweeps what the pattern's names start with.
std::string fill_placeholders(std::string_view path, const Config& config);

}  // namespace centerburst
