#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace centerburst {

/// What `restore init` writes for a key that has a default, which must not pass for the file's
/// word.
inline constexpr std::string_view to_fill_in = "FILL_IN";

/// Where the user wrote something.
struct Origin {
  /// "cube.yaml:12", or the command-line argument.
  std::string place;
  /// What a relative path written there is relative to.
  std::filesystem::path folder;
};

/// A part of a config as it was written, before its meaning is checked.
struct ConfigNode {
  enum class Kind { empty, scalar, list, map };

  Kind kind = Kind::empty;
  /// The canonical key under which a map holds this node.
  std::string key = {};
  std::string text = {};
  std::vector<ConfigNode> children = {};
  Origin origin = {};

  /// The child with this key, or an empty node.
  [[nodiscard]] ConfigNode child(std::string_view child_key) const;
  /// Refuses anything but an empty node or a map whose keys are all `known`.
  void expect_keys(const std::vector<std::string_view>& known, std::string_view subject) const;
  [[noreturn]] void reject(std::string_view message) const;
};

}  // namespace centerburst
