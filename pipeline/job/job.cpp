#include "pipeline/job/job.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"
#include "pipeline/job/compute_times.hpp"
#include "pipeline/job/output_contents.hpp"

namespace centerburst {
namespace {

/// Fills in what is known before any work.
Summary begin_summary(const OpenedInput& input, const JobOptions& options,
                      const BackendChoice& backend) {
  const Config& config = input.config;
  const CubeInfo& cube = input.cubes.input().info();
  const Signal& output = input.plan.spectra.output;
  const Shape pixels =
      output.is_averaged ? without_axis(output.pixels, *output.sweep_axis) : output.pixels;
  Summary summary{};
  summary.input_path = config.input.get<std::string>("path");
  summary.dataset = cube.dataset;
  summary.input_shape = cube.shape;
  summary.sample_format = cube.format;
  summary.opd_axis = input.plan.geometry.opd_axis;
  summary.output_path = output_path(config);
  summary.output = output;
  summary.output_shape = with_axis(pixels, std::ssize(pixels), output.length);
  summary.backend = backend;
  summary.ranks = options.ranks.count();
  summary.validate_mode = config.run.get<std::string>("validate");
  summary.tolerance = config.run.get<double>("tolerance");
  return summary;
}

std::string explain_empty_result(const Config& config) {
  std::string text = "every value of the result is NaN.";
  for (const auto& [type, options] : config.stages) {
    if (!type->gives_nan_if.empty())
      text += fmt::format(" {} does that if {}.", type->name, type->gives_nan_if);
  }
  return text;
}

void add_tally(const Task& task, const Config& config, StreamTally tally, Summary& summary) {
  summary.backend_description = task.backend().description();
  summary.workers = tally.sums.workers;
  summary.tile_pixels = tally.tile_pixels;
  summary.earlier_pixels = tally.sums.earlier_pixels;
  summary.flagged = tally.sums.flagged;
  summary.validation += tally.sums.validation;
  summary.compute_times = compare_compute_times(task, config.run, tally.sums, summary.ranks);
  if (!tally.sums.has_value) summary.warnings.push_back(explain_empty_result(config));
  if (tally.sampled_zpds.empty()) return;
  std::ranges::sort(tally.sampled_zpds);
  const Index zpd = tally.sampled_zpds[tally.sampled_zpds.size() / 2];
  std::ranges::copy(task.plan().warnings(zpd), std::back_inserter(summary.warnings));
  if (!summary.output.zpd_level) return;
  summary.typical_zpd = zpd;
  if (!summary.output.first_lag) summary.resolution = task.plan().resolution(zpd);
}

void write_batch(Part part, const CubePlan& plan, const Batch& batch, const Output& output) {
  output.write(part, batch.tile, batch.spectra);
  if (part != Part::spectra) return;
  output.write(Part::flags, batch.tile, batch.flags);
  if (!plan.output.zpd_level) return;
  const Box found = plan.program.region(plan.program.zpd_level, batch.tile);
  const Box own = plan.own_zpds(batch.tile);
  std::vector<std::int32_t> zpd(volume(own.extent));
  copy_overlap(found, batch.zpd, own, zpd.data(), size_of<std::int32_t>);
  output.write(Part::zpd, own, zpd.data());
}

OutputContents with_chunks(OutputContents contents, const Config& config, PreparedJob& prepared) {
  if (config.output.get<std::string>("compression") == "none") return contents;
  for (const auto& [part, task] : prepared.steps())
    contents.chunks[part] = chunk_within(task.tiling().tile, task.plan().output.pixels,
                                         task.plan().program.output_bytes());
  return contents;
}

void fill(const OpenedInput& input, const JobOptions& options, const Means& means,
          Destination& destination, Summary& summary) {
  const Output& output = destination.output();
  if (const auto& offsets = input.plan.spectra.output.offsets; offsets && options.ranks.is_first())
    output.write(Part::offsets, {}, offsets->data());
  const Workplace workplace{input.cubes, output.partial_path().parent_path(),
                            means.prepared.tables().reader(), options.monitor};
  const Stopwatch watch;
  const TableReport& sources = means.prepared.make_tables(workplace);
  if (!input.plan.tables.empty()) summary.timings.sources = watch.seconds();
  summary.validation = sources.validation;
  summary.warnings = sources.warnings;

  const Observer observe = options.make_observer ? options.make_observer() : Observer();
  std::deque<PreparedJob::Step>& steps = means.prepared.steps();
  for (Index number = 0; number < std::ssize(steps); ++number) {
    const Part part = steps[number].part;
    const Task& task = steps[number].task;
    const auto write = [&](const Batch& batch) {
      write_batch(part, task.plan(), batch, output);
      if (observe && part == Part::spectra) observe(batch);
    };
    // Each task has the whole budget, so workers may stay only if there is no other.
    Crew own{task.tiling()};
    const StreamTally tally = task.run(
        workplace, means.crew != nullptr && steps.size() == 1 ? *means.crew : own, write,
        destination.share(number, task.plan().output.pixels, part), output.contents().chunks[part]);
    summary.timings += tally.sums.seconds;
    if (part == Part::spectra) {
      add_tally(task, input.config, tally, summary);
    } else {
      summary.validation.include(tally.sums.validation);
    }
  }
}

}  // namespace

BackendChoice choose_for_job(const OpenedInput& input, const JobOptions& options, Index files) {
  const Options& run = input.config.run;
  const Ranks& ranks = options.ranks;
  if (run.get<std::string>("backend") != "auto") return choose_backend(run, input.plan.spectra);
  BackendChoice choice = choose_backend(
      run, input.plan.spectra, static_cast<double>(files) / static_cast<double>(ranks.count()));
  if (const auto earlier = options.resume && ranks.is_first()
                               ? backend_in(earlier_fingerprint(input))
                               : std::nullopt;
      earlier && std::ranges::count(present_backends(run), *earlier) > 0)
    choice = {*earlier, "the earlier run used it"};
  return {named_backend(ranks.exchange(std::string(to_string(choice.kind))).front()),
          ranks.exchange(choice.reason).front()};
}

Summary restore_file(OpenedInput& input, const JobOptions& options, const BackendChoice& backend,
                     FunctionRef<Means()> prepare) {
  const Stopwatch& whole = input.since_opening;
  Destination destination(input, options, backend.kind);
  const Stopwatch measuring;
  const bool measures = input.plan.pending && !destination.is_complete() && !options.is_dry;
  if (measures) input.measure_motion(options.monitor, backend.kind);
  Summary summary = begin_summary(input, options, backend);
  if (measures) summary.timings.motion = measuring.seconds();
  summary.is_motion_pending = input.plan.pending.has_value();
  if (destination.is_complete()) {
    summary.status = Summary::Status::skipped;
    return summary;
  }

  const Means means = prepare();
  if (options.is_dry) {
    const Tiling& tiling = means.prepared.steps().front().task.tiling();
    summary.status = Summary::Status::checked;
    summary.workers = tiling.workers;
    summary.tile_pixels = volume(tiling.tile);
    summary.memory_bytes = means.prepared.bytes();
    return summary;
  }
  summary.memory_bytes = means.prepared.bytes();
  means.prepared.warm_up();
  destination.open(
      with_chunks(measures ? describe_contents(input) : destination.output().contents(),
                  input.config, means.prepared),
      means.blank);
  summary.fresh_start_reason = destination.change();
  summary.timings.setup = whole.seconds() - summary.timings.motion;
  try {
    fill(input, options, means, destination, summary);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::validation) destination.abandon();
    throw;
  }
  const Stopwatch sync;
  destination.output().sync();
  options.ranks.meet();
  summary.timings.sync = sync.seconds();
  summary.timings.total = whole.seconds();
  destination.publish({input.config.resolved(), std::string(to_string(backend.kind)),
                       options.ranks.count() * options.peers, "", summary.timings.to_json().text(),
                       summary.validation_json().text()});
  return summary;
}

Summary run_job(OpenedInput& input, const JobOptions& options) {
  const BackendChoice backend = choose_for_job(input, options, 1);
  std::optional<PreparedJob> prepared;
  return restore_file(input, options, backend, [&] {
    return Means{
        prepared.emplace(Setting{input, input.config.run, backend.kind, options.ranks.count()})};
  });
}

}  // namespace centerburst
