#pragma once

#include <filesystem>
#include <vector>

#include "core/backend.hpp"
#include "core/ranks.hpp"
#include "pipeline/job/monitor.hpp"

namespace centerburst {

/// Sees each finished batch of the spectra, on any thread.
using Observer = std::function<void(const Batch&)>;

struct JobOptions {
  /// Replaces a file that is not an earlier output.
  bool force = false;
  /// Skips an output that is complete, and goes on with one that is not.
  bool resume = false;
  /// Only checks and plans.
  bool is_dry = false;
  /// Files beside the input that the output must not replace.
  std::vector<std::filesystem::path> protected_files = {};
  /// Those that share the cube, and how many such groups there are, each with files of its own.
  Ranks ranks = {};
  Index peers = 1;
  Monitor monitor = {};
  /// Takes what the user should know before the work is done.
  std::function<void(const std::string&)> tell = {};
  /// Is called once the plan is final. It may give an empty function.
  std::function<Observer()> make_observer = {};
};

}  // namespace centerburst
