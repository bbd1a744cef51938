#include "tools/restore/restore_file.hpp"

#include <algorithm>

#include "datasets/file_checks.hpp"
#include "datasets/file_scratch.hpp"
#include "pipeline/checks/trial.hpp"
#include "tools/restore/compute_times.hpp"

namespace centerburst {
namespace {

/// Fills in what is known before any work.
Summary begin_summary(const OpenedInput& input, const RestoreOptions& options,
                      const BackendChoice& backend) {
  const Config& config = input.config;
  const CubeInfo& cube = input.files.input().info();
  Summary summary{};
  summary.input_path = location_of(config.input);
  summary.dataset = cube.dataset;
  summary.input_shape = cube.shape;
  summary.sample_format = cube.format;
  summary.opd_axis = input.plan->geometry().opd_axis;
  summary.output_path = output_path(config);
  summary.output = input.plan->spectra().output;
  summary.is_motion_pending = input.plan->pending_motion().has_value();
  summary.backend = backend;
  summary.ranks = options.ranks.count();
  summary.validation = {.mode = validation_mode(config.run),
                        .tolerance = config.run.get<double>("tolerance")};
  return summary;
}

/// Restores the sources and then the cube, and adds what that shows to the summary.
void fill(const OpenedInput& input, const RestoreOptions& options, engine::Runner& runner,
          FileSink& sink, Summary& summary) {
  engine::Plan& plan = *input.plan;
  const FileScratch scratch(sink.folder());
  const Stopwatch watch;
  plan.restore_sources(&scratch, options.monitor);
  if (plan.has_tables()) summary.timings.sources = watch.seconds();

  const engine::TileObserver observe = options.make_observer ? options.make_observer() : nullptr;
  const bool times_cpu = plan.processor().kind() == BackendKind::cuda &&
                         plan.validate() != Validate::none && options.files == 1;
  CpuTrial cpu_trial;
  runner.run(
      input.files.input(), sink,
      {.monitor = options.monitor,
       .scratch = &scratch,
       .ranks = options.ranks,
       .observer = [&](const Tile& tile) {
         if (observe) observe(tile);
         if (times_cpu && std::ranges::count(tile.box.start, 0) == std::ssize(tile.box.start))
           cpu_trial = try_on_cpu(plan, tile);
       }});

  const Tally& tally = runner.tally();
  const Digest digest = runner.digest();
  summary.backend_description = plan.backend(plan.spectra()).description();
  summary.workers = tally.workers;
  summary.tile_pixels = tally.tile_pixels;
  summary.earlier_pixels = tally.earlier_pixels;
  summary.flagged = tally.flagged;
  summary.verdicts = digest.verdicts;
  summary.has_slips = plan.records_slips();
  summary.timings += tally.seconds;
  summary.validation = runner.validation();
  summary.checks = runner.checks();
  summary.checks += check_files(input, options.ranks);
  summary.compute_times = compare_compute_times(plan, tally, cpu_trial, summary.ranks);
  if (summary.output.zpd_level) summary.typical_zpd = digest.typical_zpd();
  if (summary.typical_zpd && !summary.output.first_lag)
    summary.resolution = plan.spectra().resolution(*summary.typical_zpd);
}

Summary restore_as_opened(const OpenedInput& input, const RestoreOptions& options,
                          const Processor& processor, const std::string& reason,
                          FileWorkspace& workspace) {
  engine::Plan& plan = *input.plan;
  FileSink sink(input, options.output, options.ranks, processor);
  const Stopwatch measuring;
  const bool measures = plan.pending_motion() && !sink.is_complete() && !options.is_dry;
  if (measures) plan.measure_motion(input.files.input(), input.files, processor, options.monitor);
  Summary summary = begin_summary(input, options, {processor.kind(), reason});
  if (measures) summary.timings.motion = measuring.seconds();
  if (sink.is_complete()) {
    summary.status = Summary::Status::skipped;
    return summary;
  }

  plan.fit_once({processor, input.files.input().storage(), options.ranks.count(), options.files});
  summary.memory_bytes = plan.memory_bytes();
  if (options.is_dry) {
    const Tiling& tiling = plan.setup(plan.spectra()).tiling;
    summary.status = Summary::Status::checked;
    summary.workers = tiling.workers;
    summary.tile_pixels = volume(tiling.tile);
    summary.checks = engine::try_checks(plan, input.files.input(), options.files);
    summary.checks += check_files(input, options.ranks);
    if (plan.stops_at_failed_check()) summary.checks.require_none_failed();
    return summary;
  }

  if (workspace.plan != input.plan) {
    workspace.runner.emplace(plan);
    workspace.plan = input.plan;
    workspace.layout.reset();
  }
  sink.open(workspace.layout);
  summary.fresh_start_reason = sink.change();
  summary.timings.setup = input.since_opening.seconds() - summary.timings.motion;
  try {
    fill(input, options, *workspace.runner, sink, summary);
    if (plan.stops_at_failed_check()) summary.checks.require_none_failed();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::validation && error.kind() != ErrorKind::check) throw;
    sink.abandon();
    // A change would explain either.
    input.files.require_unchanged();
    fail(error.kind(), "{} Nothing was written.", error.what());
  }
  input.files.require_unchanged();

  const Stopwatch sync;
  sink.sync();
  summary.timings.sync = sync.seconds();
  summary.timings.total = input.since_opening.seconds();
  if (options.on_finished) options.on_finished(summary);
  sink.publish({input.config.resolved(), std::string(to_string(processor.kind())),
                options.ranks.count() * options.rank_groups, "", summary.timings.to_json().text(),
                to_json(summary.validation).text(), summary.checks.to_json().text()});
  return summary;
}

}  // namespace

BackendChoice choose_for_files(const OpenedInput& input, const RestoreOptions& options) {
  const engine::Plan& plan = *input.plan;
  const Ranks& ranks = options.ranks;
  if (input.config.run.get<std::string>("backend") != "auto") return choose_backend(plan);
  const auto earlier =
      options.output.resume ? backend_in(earlier_fingerprint(input)) : std::nullopt;
  const BackendChoice own = earlier && (earlier != BackendKind::cuda || !find_gpu_obstacle(plan))
                                ? BackendChoice{*earlier, "the earlier run used it"}
                                : choose_backend(plan, static_cast<double>(options.files) /
                                                           static_cast<double>(ranks.count()));
  // One rank without a usable GPU takes all to the CPU.
  const std::vector<BackendKind> kinds = ranks.exchange_values(own.kind);
  const auto rank = (std::ranges::find(kinds, BackendKind::cpu) - kinds.begin()) % ranks.count();
  return {kinds[rank], ranks.exchange(own.reason)[rank]};
}

Summary restore_file(const OpenedInput& input, const RestoreOptions& options) {
  const auto [kind, reason] = choose_for_files(input, options);
  FileWorkspace workspace;
  return restore_file(input, options, Processor(kind, input.config.run), reason, workspace);
}

Summary restore_file(const OpenedInput& input, const RestoreOptions& options,
                     const Processor& processor, const std::string& reason,
                     FileWorkspace& workspace) {
  const auto begun = options.output.resume ? open_as_begun(input, processor) : nullptr;
  if (!begun) return restore_as_opened(input, options, processor, reason, workspace);
  if (options.output.tell && options.ranks.is_first()) {
    options.output.tell(fmt::format(
        "{} keeps the linear interpolation of release 0.1.0. Run without --resume for cubic, which "
        "is better at edges.",
        output_path(input.config).string()));
  }
  FileWorkspace own;
  return restore_as_opened(*begun, options, processor, reason, own);
}

}  // namespace centerburst
