#pragma once

#include <optional>
#include <string>

#include "pipeline/plan.hpp"

namespace centerburst {

struct BackendChoice {
  BackendKind kind;
  /// Why `auto` took it. Empty if the user did.
  std::string reason;
};

/// Follows `run.backend`, for a process that takes so many `cubes` from file to file.
BackendChoice choose_backend(const engine::Plan& plan, double cubes = 1);

/// Why the GPU cannot run a plan, or nothing if it can. It may have no driver, be taken or full, be
/// too old for the build, or lack cuFFT.
std::optional<std::string> find_gpu_obstacle(const engine::Plan& plan);

}  // namespace centerburst
