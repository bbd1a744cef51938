#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "centerburst/callback.hpp"

namespace centerburst {

/// What to compute: a config, and what it refers to. The arrays lie in host memory, and are needed
/// only while a plan is made. `make_recipe` writes one from typed options.
struct Recipe {
  /// As `restore` reads it. The names of the input and the output are ignored, and so are
  /// run.backend, run.threads and run.validate, which are arguments of a Plan.
  std::string config;
  /// Each is key=value, as for `restore --set`.
  std::vector<std::string> overrides = {};
  /// By the `path` or the `dataset` that the config gives, or with both as "path:dataset".
  std::map<std::string, ConstArray> sources = {};
  /// For each stage `callback: {name: ...}`. A plan keeps a copy.
  std::map<std::string, Callback> callbacks = {};
  /// If the config has the motion measured, the input in which to do so. The plan then follows that
  /// one path.
  std::optional<ConstArray> moving_frames = {};
};

}  // namespace centerburst
