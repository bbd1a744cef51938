#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "datasets/spectra_file.hpp"
#include "pipeline/job/monitor.hpp"
#include "pipeline/job/summary.hpp"
#include "pipeline/job/tiling.hpp"

namespace centerburst {

/// A config's input, opened and planned. Nothing has been written or allocated for it.
struct OpenedInput {
  explicit OpenedInput(const Config& config);

  std::unique_ptr<CubeReader> cube;
  Geometry geometry;
  Plan plan;
};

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
Summary run_job(Config config, const OpenedInput& input, const JobOptions& options);

}  // namespace centerburst
