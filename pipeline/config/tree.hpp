#pragma once

// From YAML text and command-line overrides to ConfigNodes.

#include <filesystem>
#include <string>

#include "core/config_node.hpp"

namespace centerburst {

/// `source.place` names the text; each node's origin adds its line.
ConfigNode parse_tree(std::string yaml, const Origin& source);

/// One `key.key=value` of the command line.
struct Override {
  /// `argument` is how the user wrote it, for messages. A path is relative to `folder`.
  Override(const std::string& assignment, const std::string& argument,
           const std::filesystem::path& folder = std::filesystem::current_path());

  /// Sets the value below `node`, following the keys from `first_key` on and adding missing ones.
  void apply(ConfigNode& node, std::size_t first_key) const;

  std::vector<std::string> keys;
  ConfigNode value;
};

}  // namespace centerburst
