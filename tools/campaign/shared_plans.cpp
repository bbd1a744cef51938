#include "tools/campaign/shared_plans.hpp"

#include <algorithm>

namespace centerburst {
namespace {

/// Up to this, a file is one thread's work.
constexpr Index small_file_bytes = 64 * mebibyte;
constexpr Index least_file_budget = 32 * mebibyte;
/// Each has buffers on the GPU.
constexpr Index most_files_on_gpu = 16;
constexpr std::size_t kept_plans = 4;

/// Empty if the plan or the tables depend on the file's own values. Its attributes are in the
/// config by now.
std::string kind_of(Config config, const OpenedFiles& files) {
  const auto own = config.input.get<std::string>("path");
  std::string sources;
  for (const Options* source : config.sources()) {
    if (source->get<std::string>("path") == own) return "";
    sources += source->get<std::string>("path");
    // One can be replaced while the campaign runs.
    for (const auto& file : files.cube(*source).info().files)
      sources += files.state_of(file).size_and_time() + files.state_of(file).contents();
  }
  const CubeReader& cube = files.input();
  return fmt::format("{} {} {} {} {} {} {} {}", to_string(cube.info().shape),
                     to_string(cube.info().format), to_string(cube.info().block),
                     cube.info().blocks_are_packed, cube.scratch_bytes(),
                     cube.info().saturation.low, cube.info().saturation.high, sources) +
         settings_of(config);
}

bool is_small(const OpenedInput& input) {
  const CubeInfo& cube = input.files.input().info();
  return volume(cube.shape) * cube.format.bytes() <= small_file_bytes;
}

Index count_files_at_once(const OpenedInput& first, BackendKind backend, Index most) {
  const Options& run = first.config.run;
  // Twice what keeps the processor busy, since a thread waits while its file is synced.
  Index wanted = is_small(first) ? 2 * cpu_threads(run) : 2;
  if (backend == BackendKind::cuda) wanted = std::min(wanted, most_files_on_gpu);
  return std::max<Index>(std::min({wanted, most, MemoryBudget(run).left() / least_file_budget}), 1);
}

Processor share_of_processor(const OpenedInput& first, BackendKind backend, Index files) {
  Options run = first.config.run;
  run.set("memory_mb", run.get<double>("memory_mb") / static_cast<double>(files));
  if (is_small(first) && files > 1)
    run.set("threads",
            ceil_div(Processor(backend, run).tile_target(first.plan->spectra()).workers, files));
  return {backend, run};
}

}  // namespace

SharedPlans::SharedPlans(const OpenedInput& first, const RestoreOptions& options,
                         BackendChoice backend, Index most_at_once)
    : options_(options),
      backend_(std::move(backend)),
      files_at_once_(count_files_at_once(first, backend_.kind, most_at_once)),
      processor_(share_of_processor(first, backend_.kind, files_at_once_)) {}

std::shared_ptr<engine::Plan> SharedPlans::plan_for(const Config& config,
                                                    const OpenedFiles& files) {
  const std::string kind = kind_of(config, files);
  if (kind.empty()) return plan_files(config, files);
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find(plans_, kind, [](const auto& entry) { return entry.first; });
  if (known != plans_.end()) return known->second;

  auto plan = plan_files(config, files);
  if (plan->pending_motion()) return plan;
  if (plans_.size() == kept_plans) plans_.pop_front();
  plans_.emplace_back(kind, plan);
  return plan;
}

Summary SharedPlans::restore(const Config& config, FileWorkspace& workspace) {
  const OpenedInput input(config, [&](const Config& filled, const OpenedFiles& files) {
    return plan_for(filled, files);
  });
  return restore_file(input, options_, processor_, backend_.reason, workspace);
}

}  // namespace centerburst
