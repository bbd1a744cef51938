#include "pipeline/job/job.hpp"

#include <algorithm>
#include <future>

#include "core/stopwatch.hpp"
#include "datasets/unpacked_cube.hpp"
#include "pipeline/job/compute_times.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

std::unique_ptr<CubeReader> open_input(const Config& config) {
  // A mistake in the config is reported before any in the input.
  static_cast<void>(config.opd_step_cm());
  return open_cube(config.input.get<std::string>("path"),
                   config.input.find<std::string>("dataset"));
}

void check_target(const fs::path& target, const CubeInfo& cube, const JobOptions& options) {
  refuse_to_replace(target, cube.files);
  refuse_to_replace(target, options.protected_files);
  if (!options.force && fs::exists(target) && !SpectraFile::is_output(target)) {
    fail(ErrorKind::output,
         "{} exists and is not an earlier output of restore. Choose another "
         "output.path, or add --force to replace it.",
         target.string());
  }
}

SpectraFile::Contents describe_contents(const OpenedInput& input) {
  const Signal& signal = input.plan.output();
  const bool is_spectrum = signal.is_spectrum();
  SpectraFile::Contents contents{
      .pixel_shape = input.geometry.pixel_shape,
      .pixel_axes = {},
      .values = {.path = is_spectrum ? "/wavenumber" : "/opd",
                 .length = signal.length,
                 .attributes = {{"units", is_spectrum ? "cm-1" : "cm"}},
                 .computed = [signal](Index position) { return signal.coordinate(position); }},
      .is_complex = signal.is_complex,
      .units = is_spectrum ? "counts cm" : "counts",
      .has_zpd = signal.has_zpd};
  for (Index axis = 0; axis < std::ssize(input.cube->info().shape); ++axis) {
    if (axis != input.geometry.opd_axis)
      contents.pixel_axes.push_back(input.cube->describe_axis(axis));
  }
  return contents;
}

/// Null if the tiles are read from the input itself.
std::unique_ptr<CubeReader> unpack(const CubeReader& cube, const Tiling& tiling,
                                   const fs::path& folder, const Monitor& monitor) {
  if (tiling.unpack == Tiling::Unpack::no) return nullptr;
  const Index samples = volume(cube.info().shape);
  const bool to_disk = tiling.unpack == Tiling::Unpack::to_disk;
  if (to_disk) {
    require_free_space(folder, samples * bytes_of(cube.info().type),
                       "unpacking the input in " + folder.string());
  }
  Progress progress(monitor, "unpacking", samples);
  return unpack_cube(cube, to_disk ? File::scratch_in(folder) : File::scratch_in_memory(),
                     tiling.unpack_workers, [&](Index done) { progress.advance(done); });
}

void add_worker_means(const Timings& sums, Index workers, Timings& timings) {
  const auto mean = [&](double sum) { return sum / static_cast<double>(workers); };
  timings.setup += mean(sums.setup);
  timings.read = mean(sums.read);
  timings.runner = {mean(sums.runner.upload), mean(sums.runner.compute),
                    mean(sums.runner.download)};
  timings.validate = mean(sums.validate);
  timings.write = mean(sums.write);
}

/// Fills in what is known before any work.
Summary begin_summary(const Config& config, const OpenedInput& input) {
  const CubeInfo& cube = input.cube->info();
  const Shape& pixels = input.geometry.pixel_shape;
  Summary summary{};
  summary.input_path = config.input.get<std::string>("path");
  summary.dataset = cube.dataset;
  summary.input_shape = cube.shape;
  summary.sample_type = cube.type;
  summary.opd_axis = input.geometry.opd_axis;
  summary.output_path = output_path(config);
  summary.output = input.plan.output();
  summary.output_shape = with_axis(pixels, std::ssize(pixels), summary.output.length);
  summary.backend = choose_backend(config.run, input.plan, volume(pixels));
  summary.validate_mode = config.run.get<std::string>("validate");
  summary.tolerance = config.run.get<double>("tolerance");
  return summary;
}

void add_tally(const Stream& stream, StreamTally tally, Summary& summary) {
  summary.backend_description = stream.backend.description();
  summary.workers = stream.tiling.workers;
  summary.tile_pixels = volume(stream.tiling.tile);
  summary.flagged = tally.flagged;
  summary.validation = tally.validation;
  summary.compute_times = compare_compute_times(stream, summary.backend.kind, tally);
  add_worker_means(tally.seconds, stream.tiling.workers, summary.timings);
  if (tally.sampled_zpds.empty() || !summary.output.has_zpd) return;
  std::ranges::sort(tally.sampled_zpds);
  const Index zpd = tally.sampled_zpds[tally.sampled_zpds.size() / 2];
  summary.typical_zpd = zpd;
  summary.resolution = stream.plan.resolution(zpd);
  summary.warnings = stream.plan.warnings(zpd);
}

}  // namespace

OpenedInput::OpenedInput(const Config& config)
    : cube(open_input(config)),
      geometry(cube->info(), config.input),
      plan(config, cube->info().type, geometry.samples) {}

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

Summary run_job(Config config, const OpenedInput& input, const JobOptions& options) {
  const Stopwatch whole;
  Stopwatch step;
  Summary summary = begin_summary(config, input);
  const BackendKind kind = summary.backend.kind;
  const Tiling tiling = plan_tiling(*input.cube, input.geometry, input.plan, kind, config.run);
  check_target(summary.output_path, input.cube->info(), options);
  config.input.set("dataset", summary.dataset);

  // A GPU starts while the files are prepared. The others' tables wait for the unpacking's memory.
  auto starting = std::async(kind == BackendKind::cuda ? std::launch::async : std::launch::deferred,
                             [&] { return make_backend(kind, config.run, input.plan); });
  SpectraFile output(summary.output_path, describe_contents(input));
  summary.timings.setup = step.lap();
  auto unpacked = unpack(*input.cube, tiling, output.folder(), options.monitor);
  if (unpacked) summary.timings.unpack = step.lap();
  const auto backend = starting.get();
  summary.timings.setup += step.lap();

  const Stream stream{unpacked ? *unpacked : *input.cube,
                      input.geometry,
                      input.plan,
                      *backend,
                      tiling,
                      config.run,
                      output};
  add_tally(stream, stream_tiles(stream, options.monitor), summary);
  // Gone before the sync, which would otherwise write the scratch file's pages too.
  unpacked.reset();
  step.lap();
  output.sync();
  summary.timings.sync = step.lap();
  summary.timings.total = whole.seconds();
  output.publish({config.resolved(), std::string(to_string(kind)), summary.timings.to_json().text(),
                  summary.validation_json().text()});
  return summary;
}

}  // namespace centerburst
