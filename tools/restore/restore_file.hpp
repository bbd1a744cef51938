#pragma once

#include "datasets/file_sink.hpp"
#include "pipeline/auto_rule.hpp"
#include "pipeline/runner.hpp"
#include "tools/restore/summary.hpp"

namespace centerburst {

struct RestoreOptions {
  OutputRules output = {};
  /// Only checks and plans.
  bool is_dry = false;
  /// Those that share the cube, and how many such groups there are, each with files of its own.
  Ranks ranks = {};
  Index rank_groups = 1;
  /// The files that share one sample of validation.
  Index files = 1;
  Monitor monitor = {};
  /// Is called once the plan is final.
  std::function<engine::TileObserver()> make_observer = {};
  /// Is called before the output is published, which a failure here prevents.
  std::function<void(const Summary&)> on_finished = {};
};

/// What a thread keeps from one file to the next of the same plan.
struct FileWorkspace {
  std::shared_ptr<const engine::Plan> plan;
  std::optional<engine::Runner> runner;
  std::optional<LayoutTemplate> layout;
};

/// The backend for `options.files` inputs like this one. All ranks get the same.
BackendChoice choose_for_files(const OpenedInput& input, const RestoreOptions& options);

/// Restores a cube from file to file. All ranks call it, and get the summary.
Summary restore_file(const OpenedInput& input, const RestoreOptions& options);

/// The same on a processor that has been chosen, for that `reason`.
Summary restore_file(const OpenedInput& input, const RestoreOptions& options,
                     const Processor& processor, const std::string& reason,
                     FileWorkspace& workspace);

}  // namespace centerburst
