#include "pipeline/job/lanes.hpp"

#include <algorithm>

namespace centerburst {
namespace {

/// Up to this, a file is one thread's work.
constexpr Index small_file_bytes = 64 * mebibyte;
constexpr Index least_lane_bytes = 32 * mebibyte;
/// Each has buffers on the GPU.
constexpr Index most_gpu_lanes = 16;
constexpr std::size_t kept_kinds = 4;

/// Empty if the plan or the tables depend on the file's own values.
std::string kind_of(Config config, const OpenedCubes& cubes) {
  const auto own = config.input.get<std::string>("path");
  for (const Options* source : config.sources()) {
    if (source->get<std::string>("path") == own) return "";
  }
  const CubeReader& cube = cubes.input();
  return fmt::format("{} {} {} {} {} {}", to_string(cube.info().shape),
                     to_string(cube.info().format), to_string(cube.info().block),
                     cube.info().blocks_are_packed, cube.scratch_bytes(),
                     config.instrument.find<double>("saturation_level").value_or(0));
}

}  // namespace

Lanes::Lanes(const OpenedInput& first, const JobOptions& options, BackendChoice backend,
             Index files, Index most_lanes)
    : options_(options), backend_(std::move(backend)), files_(files), run_(first.config.run) {
  const CubeInfo& cube = first.cubes.input().info();
  const bool is_small = volume(cube.shape) * cube.format.bytes() <= small_file_bytes;
  // Twice what keeps the processor busy, since a lane waits while its file is synced.
  Index wanted = is_small ? 2 * cpu_threads(run_) : 2;
  if (backend_.kind == BackendKind::cuda) wanted = std::min(wanted, most_gpu_lanes);
  count_ = std::max<Index>(
      std::min({wanted, most_lanes, MemoryBudget(run_).left() / least_lane_bytes}), 1);
  run_.set("memory_mb", run_.get<double>("memory_mb") / static_cast<double>(count_));
  if (is_small && count_ > 1)
    run_.set("threads",
             ceil_div(appetite(backend_.kind, run_, first.plan.spectra).workers, count_));
}

std::shared_ptr<Lanes::Kind> Lanes::find(const std::string& key) {
  const auto found = std::ranges::find(kinds_, key, [](const auto& entry) { return entry.first; });
  return found != kinds_.end() ? found->second : nullptr;
}

std::shared_ptr<Lanes::Kind> Lanes::find_or_prepare(
    const std::string& key, const std::shared_ptr<const OpenedInput>& input) {
  if (key.empty()) return std::make_shared<Kind>(input, *this);
  const std::scoped_lock lock(mutex_);
  if (auto known = find(key)) return known;
  auto kind = std::make_shared<Kind>(input, *this);
  if (kinds_.size() == kept_kinds) kinds_.pop_front();
  kinds_.emplace_back(key, kind);
  return kind;
}

Summary Lanes::restore(const Config& config, Lane& lane) {
  std::string key;
  std::shared_ptr<Kind> kind;
  const auto input =
      std::make_shared<OpenedInput>(config, [&](const Config& filled, const OpenedCubes& cubes) {
        key = kind_of(filled, cubes);
        const std::scoped_lock lock(mutex_);
        kind = find(key);
        return kind ? &kind->input->plan : nullptr;
      });
  if (input->plan.pending) key.clear();
  return restore_file(*input, options_, backend_, [&] {
    if (!kind) kind = find_or_prepare(key, input);
    if (kind != lane.kind_) {
      lane.crew_ = {kind->prepared.steps().front().task.tiling()};
      lane.kind_ = kind;
      lane.blank_.reset();
    }
    return Means{kind->prepared, &lane.crew_, &lane.blank_};
  });
}

}  // namespace centerburst
