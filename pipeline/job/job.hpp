#pragma once

#include <filesystem>
#include <vector>

#include "pipeline/job/monitor.hpp"
#include "pipeline/job/opened_input.hpp"
#include "pipeline/job/summary.hpp"

namespace centerburst {

/// Sees each finished batch of the spectra, on any thread.
using Observer = std::function<void(const Batch&)>;

struct JobOptions {
  /// Replaces a file that is not an earlier output.
  bool force = false;
  /// Files beside the input that the output must not replace.
  std::vector<std::filesystem::path> protected_files = {};
  Monitor monitor = {};
  /// Is called once the plan is final. It may give an empty function.
  std::function<Observer()> make_observer = {};
};

/// `output.path` with `{stem}` filled in.
std::filesystem::path output_path(const Config& config);

/// Refuses a `target` that is, or whose partial file is, one of `files` under any name.
void refuse_to_replace(const std::filesystem::path& target,
                       const std::vector<std::filesystem::path>& files);

/// Restores a cube from file to file.
Summary run_job(OpenedInput& input, const JobOptions& options);

}  // namespace centerburst
