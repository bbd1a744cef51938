#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "centerburst/execution.hpp"
#include "core/backend.hpp"
#include "pipeline/cube_plan.hpp"

namespace centerburst {

std::string_view to_string(BackendKind kind);

/// The reverse of that. Refuses one that cannot run here.
BackendKind named_backend(std::string_view name);

struct BackendChoice {
  BackendKind kind;
  /// Why `auto` took it. Empty if the user did.
  std::string reason;
};

/// Follows `run.backend`. The plan tells `auto` how large the job is, of which this process does so
/// many `cubes`.
BackendChoice choose_backend(const Options& run, const CubePlan& plan, double cubes = 1);

/// What a result's bits depend on beside the config: the backend, with its instruction set or GPU.
std::string describe_processor(BackendKind kind, const Options& run);

/// Every thread calls this before it uses the backend, to follow `run.gpu`.
void enter_backend(BackendKind kind, const Options& run);

/// The backend that `run.backend` names, or for `auto` all that can run here, the fastest first.
std::vector<BackendKind> present_backends(const Options& run);

/// `plan` must outlive the backend.
std::unique_ptr<Backend> make_backend(BackendKind kind, const Options& run, const CubePlan& plan);

/// For `cuda` and `cpu`, which need only the plan's program.
std::unique_ptr<Backend> make_fast_backend(BackendKind kind, const Options& run,
                                           const Program& program);

Footprint footprint(BackendKind kind, const Options& run, const CubePlan& plan);

/// `run.threads`, or the cores that the process may use.
Index cpu_threads(const Options& run);

/// How many of those threads can work on this many pixels at the same moment.
Index busy_cores(const Options& run, Index pixels);

/// How many runners keep a backend busy, and on how many pixels at a time.
struct Appetite {
  Index workers;
  Index tile_pixels;
};

Appetite appetite(BackendKind kind, const Options& run, const CubePlan& plan);

/// The same for pixels of that extent which are in memory already.
Shape resident_tile(BackendKind kind, const Options& run, const CubePlan& plan,
                    const Shape& extent);

}  // namespace centerburst
