#pragma once

#include <filesystem>

#include "core/config_node.hpp"

namespace centerburst {

/// Reads a config's YAML. Its paths are relative to the file's folder.
ConfigNode load_tree(const std::filesystem::path& path);

}  // namespace centerburst
