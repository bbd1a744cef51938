#include "pipeline/job/job.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"
#include "pipeline/job/compute_times.hpp"
#include "pipeline/job/output_contents.hpp"
#include "pipeline/job/tables.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

void check_target(const fs::path& target, const OpenedInput& input, const JobOptions& options) {
  refuse_to_replace(target, input.cubes.files());
  refuse_to_replace(target, options.protected_files);
  if (!options.force && fs::exists(target) && !SpectraFile::is_output(target)) {
    fail(ErrorKind::output,
         "{} exists and is not an earlier output of restore. Choose another "
         "output.path, or add --force to replace it.",
         target.string());
  }
}

/// Fills in what is known before any work.
Summary begin_summary(const OpenedInput& input) {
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
  summary.backend = choose_backend(config.run, input.plan.spectra);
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
  summary.backend_description = task.backend_description();
  summary.workers = task.tiling().workers;
  summary.tile_pixels = volume(task.tiling().tile);
  summary.flagged = tally.flagged;
  summary.validation += tally.validation;
  summary.compute_times = compare_compute_times(task, config.run, tally);
  summary.timings += tally.seconds;
  if (!tally.has_value) summary.warnings.push_back(explain_empty_result(config));
  if (tally.sampled_zpds.empty()) return;
  std::ranges::sort(tally.sampled_zpds);
  const Index zpd = tally.sampled_zpds[tally.sampled_zpds.size() / 2];
  std::ranges::copy(task.plan().warnings(zpd), std::back_inserter(summary.warnings));
  if (!summary.output.zpd_level) return;
  summary.typical_zpd = zpd;
  if (!summary.output.first_lag) summary.resolution = task.plan().resolution(zpd);
}

void write_spectra(const CubePlan& plan, const Batch& batch, const SpectraFile& output) {
  output.write_spectra(batch.tile, batch.spectra, batch.flags);
  if (!plan.output.zpd_level) return;
  const Box found = plan.program.region(plan.program.zpd_level, batch.tile);
  const Box own = plan.own_zpds(batch.tile);
  std::vector<std::int32_t> zpd(volume(own.extent));
  copy_overlap(found, batch.zpd, own, zpd.data(), size_of<std::int32_t>);
  output.write_zpd(own, zpd.data());
}

/// Returns the output with all its arrays written. The scratch files are gone by then, or a sync
/// would write their pages too.
std::unique_ptr<SpectraFile> fill_output(const OpenedInput& input, const JobOptions& options,
                                         Summary& summary) {
  Stopwatch step;
  const JobPlan& plan = input.plan;
  const Feed cube{{}, summary.input_shape, summary.input_shape};
  const BackendKind backend = summary.backend.kind;
  Task spectra(input, plan.spectra, cube, backend, "");
  std::optional<Task> noise;
  std::optional<Task> phase;
  std::vector<Task*> tasks{&spectra};
  if (plan.noise) tasks.push_back(&noise.emplace(input, *plan.noise, cube, backend, "the noise"));
  if (plan.phase)
    tasks.push_back(&phase.emplace(input, *plan.phase, plan.phase_feed, backend, "the phase"));
  Tables tables(input, backend, tasks);
  check_target(summary.output_path, input, options);

  Task* for_table = tables.first_task();
  (for_table != nullptr ? *for_table : spectra).warm_up();
  auto output = std::make_unique<SpectraFile>(summary.output_path, describe_contents(input));
  if (const auto& offsets = plan.spectra.output.offsets) output->write_offsets(offsets->data());
  const Workplace workplace{output->folder(), tables.reader(), options.monitor};
  summary.timings.setup += step.lap();
  TableReport sources = tables.make(workplace);
  if (!plan.tables.empty()) summary.timings.sources = step.lap();
  summary.validation = sources.validation;
  summary.warnings = std::move(sources.warnings);

  const Observer observe = options.make_observer ? options.make_observer() : Observer();
  add_tally(spectra, input.config,
            spectra.run(workplace,
                        [&](const Batch& batch) {
                          write_spectra(plan.spectra, batch, *output);
                          if (observe) observe(batch);
                        }),
            summary);
  const auto add_extra = [&](Task& task, auto write) {
    const StreamTally tally = task.run(
        workplace, [&](const Batch& batch) { (*output.*write)(batch.tile, batch.spectra); });
    summary.timings += tally.seconds;
    summary.validation.include(tally.validation);
  };
  if (noise) add_extra(*noise, &SpectraFile::write_noise);
  if (phase) add_extra(*phase, &SpectraFile::write_phase);
  return output;
}

}  // namespace

fs::path output_path(const Config& config) {
  constexpr std::string_view placeholder = "{stem}";
  const std::string stem = fs::path(config.input.get<std::string>("path")).stem();
  auto path = config.output.get<std::string>("path");
  for (std::size_t at = path.find(placeholder); at != std::string::npos;
       at = path.find(placeholder, at)) {
    path.replace(at, placeholder.size(), stem);
    at += stem.size();
  }
  return path;
}

void refuse_to_replace(const fs::path& target, const std::vector<fs::path>& files) {
  const fs::path partial = PartialFile::path_for(target);
  const fs::path real = fs::path(partial).replace_extension();
  for (const fs::path& file : files) {
    std::error_code absent;
    if (fs::equivalent(real, file, absent) || fs::equivalent(partial, file, absent) ||
        real == fs::weakly_canonical(fs::absolute(file), absent)) {
      fail(ErrorKind::output,
           "writing {} would replace {}, an input or output of this run. Choose "
           "another name; --force does not change this.",
           target.string(), file.string());
    }
  }
}

Summary run_job(OpenedInput& input, const JobOptions& options) {
  const Stopwatch& whole = input.since_opening;
  double motion_seconds = 0;
  if (input.plan.pending) {
    check_target(output_path(input.config), input, options);
    const Stopwatch watch;
    input.measure_motion(options.monitor);
    motion_seconds = watch.seconds();
  }
  Summary summary = begin_summary(input);
  summary.timings.motion = motion_seconds;
  summary.timings.setup = whole.seconds() - motion_seconds;
  const auto output = fill_output(input, options, summary);
  const Stopwatch sync;
  output->sync();
  summary.timings.sync = sync.seconds();
  summary.timings.total = whole.seconds();
  output->publish({input.config.resolved(), std::string(to_string(summary.backend.kind)),
                   summary.timings.to_json().text(), summary.validation_json().text()});
  return summary;
}

}  // namespace centerburst
