#pragma once

#include <filesystem>
#include <vector>

#include "pipeline/job/monitor.hpp"
#include "pipeline/job/opened_input.hpp"
#include "pipeline/job/summary.hpp"

namespace centerburst {

struct JobOptions {
  /// Replaces a file that is not an earlier output.
  bool force = false;
  /// Files beside the input that the output must not replace.
  std::vector<std::filesystem::path> protected_files = {};
  Monitor monitor = {};
};

/// `output.path` with `{stem}` filled in.
std::filesystem::path output_path(const Config& config);

/// Refuses a `target` that is, or whose partial file is, one of `files` under any name.
void refuse_to_replace(const std::filesystem::path& target,
                       const std::vector<std::filesystem::path>& files);

/// Restores a cube from file to file.
Summary run_job(OpenedInput& input, const JobOptions& options);

}  // namespace centerburst
