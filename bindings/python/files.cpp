#include <future>

#include "bindings/python/contents.hpp"
#include "bindings/python/plans.hpp"
#include "bindings/python/recipes.hpp"
#include "datasets/array_cube.hpp"
#include "datasets/config_file.hpp"
#include "datasets/file_checks.hpp"
#include "datasets/file_scratch.hpp"
#include "tools/campaign/campaign.hpp"
#include "tools/campaign/file_list.hpp"

namespace centerburst::python {
namespace {

namespace fs = std::filesystem;

/// Has another thread do the work, while this one heeds Ctrl-C and tells `progress`.
template <class Work>
auto followed(nb::handle progress, const Work& work) {
  std::atomic<bool> is_cancelled = false;
  std::atomic<double> done = 0;
  const Monitor monitor{[&](std::string_view /*activity*/, double fraction) { done = fraction; },
                        &is_cancelled};
  const nb::gil_scoped_release unlocked;
  auto result = std::async(std::launch::async, [&] { return work(monitor); });
  try {
    while (result.wait_for(std::chrono::duration<double>(report_seconds)) !=
           std::future_status::ready)
      report_progress(progress, done);
  } catch (...) {
    is_cancelled = true;
    throw;
  }
  auto value = result.get();
  report_progress(progress, 1);
  return value;
}

/// A cube in a file, for reading.
class FileCube {
 public:
  FileCube(const fs::path& path, const std::optional<std::string>& dataset)
      : reader_(open_cube(path, dataset, {"path", "dataset"})),
        state_(reader_->info().files.front()) {}

  [[nodiscard]] const CubeReader& reader() const { return *reader_; }

  void read(const std::vector<Index>& start, const Writable& target) const {
    const Array values = view(target);
    const Box box{Shape(start), Shape(values.shape())};
    const CubeInfo& cube = reader_->info();
    if (values.format() != cube.format || box.start.size() != cube.shape.size() ||
        box.extent.size() != cube.shape.size() || intersect(box, Box::whole(cube.shape)) != box)
      fail(ErrorKind::input, "{} has changed since it was opened. Open it again.",
           cube.files.front().string());
    const nb::gil_scoped_release unlocked;
    ReadScratch scratch;
    reader_->read(box, static_cast<std::byte*>(values.data()), scratch);
    state_.require_unchanged();
  }

 private:
  std::unique_ptr<const CubeReader> reader_;
  FileState state_;
};

nb::dict describe_cube(const FileCube& cube) {
  const CubeReader& reader = cube.reader();
  const CubeInfo& info = reader.info();
  const Measurement measurement = reader.measurement();
  std::vector<PlainAxis> axes;
  for (Index axis = 0; axis < std::ssize(info.shape); ++axis)
    axes.push_back(to_plain(reader.describe_axis(axis)));
  nb::dict facts;
  facts["dataset"] = info.dataset;
  facts["shape"] = to_tuple(info.shape);
  facts["dtype"] = dtype_name(info.format);
  facts["axes"] = axes;
  facts["attributes"] = to_plain(reader.attributes());
  facts["opd_axis"] = measurement.opd_axis;
  facts["sweep_axis"] = measurement.sweep_axis;
  facts["opd_step_cm"] = measurement.opd_step_cm;
  facts["folding_order"] = measurement.folding_order;
  facts["records_processing"] = measurement.processing.has_value();
  facts["doubts"] = measurement.doubts;
  return facts;
}

/// Restores a file as the program does, but into arrays.
class FileRun {
 public:
  FileRun(const PythonRecipe& recipe, const Execution& execution, Validate validate,
          nb::handle progress)
      : input_(followed(progress, [&](const Monitor& monitor) {
          return open(recipe, execution, validate, monitor);
        })) {}

  [[nodiscard]] const OpenedInput& input() const { return *input_; }

  /// Returns the findings, and the validation as JSON. `folder` takes what has no room in memory.
  [[nodiscard]] std::pair<Findings, std::string> run(const Outputs& outputs, const fs::path& folder,
                                                     nb::handle progress) const {
    engine::Plan& plan = *input_->plan;
    ArraySink sink = sink_for(plan, results_in(outputs));
    return followed(progress, [&](const Monitor& monitor) {
      const FileScratch scratch(folder);
      plan.restore_sources(&scratch, monitor);
      engine::Runner runner(plan);
      runner.run(input_->files.input(), sink, {.monitor = monitor, .scratch = &scratch});
      input_->files.require_unchanged();
      CheckList checks = runner.checks();
      checks += check_files(*input_, {});
      if (plan.stops_at_failed_check()) checks.require_none_failed();
      return std::pair(findings_in(checks), to_json(runner.validation()).text());
    });
  }

 private:
  static std::unique_ptr<const OpenedInput> open(const PythonRecipe& recipe,
                                                 const Execution& execution, Validate validate,
                                                 const Monitor& monitor) {
    const auto find_array = [&](const Options& source) -> std::shared_ptr<const CubeReader> {
      const auto found = recipe.recipe.sources.find(name_of(source));
      return found != recipe.recipe.sources.end() ? std::make_shared<ArrayCube>(found->second)
                                                  : nullptr;
    };
    const auto find_callback = [&](const Options& stage) {
      return recipe.sources().callback(stage);
    };
    auto input =
        std::make_unique<const OpenedInput>(configured(recipe.config(), execution, validate),
                                            plan_files, Embedder{find_array, find_callback});
    const Processor processor(execution.backend, input->config.run);
    input->plan->measure_motion(input->files.input(), input->files, processor, monitor);
    input->plan->fit({processor, input->files.input().storage()});
    return input;
  }

  std::unique_ptr<const OpenedInput> input_;
};

/// As `restore --config`. The config is a file or else `text`. Each setting comes with its name for
/// messages. Returns the summary as JSON.
std::string run_config(const std::optional<fs::path>& file, const std::string& text,
                       const std::vector<std::pair<std::string, std::string>>& settings, bool force,
                       bool resume, nb::handle progress) {
  return followed(progress, [&](const Monitor& monitor) {
    std::vector<Override> overrides;
    overrides.reserve(settings.size());
    for (const auto& [assignment, name] : settings) overrides.emplace_back(assignment, name);
    const Config config = read_config(
        file ? load_tree(*file) : parse_tree(text, {"config", fs::current_path()}), overrides);
    RestoreOptions options{.output = {.force = force, .resume = resume}, .monitor = monitor};
    if (file) options.output.protected_files = {*file};
    if (!has_pattern(config)) return restore_file(OpenedInput(config), options).to_json().text();
    const std::vector<fs::path> files = list_inputs(config);
    if (force) refuse_to_replace_inputs(config, files, list_outputs(config, files));
    return run_campaign(config, files, options).to_json().text();
  });
}

}  // namespace

void bind_files(nb::module_& module) {
  nb::class_<FileCube>(module, "Cube")
      .def(nb::init<const fs::path&, const std::optional<std::string>&>(), "path"_a,
           "dataset"_a.none(), WithoutGil())
      .def("describe", &describe_cube)
      .def("read", &FileCube::read)
      .def("why_missing", [](const FileCube& cube) { return cube.reader().why_missing(); });
  nb::class_<FileRun>(module, "FileRun")
      .def(nb::init<const PythonRecipe&, const Execution&, Validate, nb::handle>(), "recipe"_a,
           "execution"_a, "validate"_a, "progress"_a.none(), nb::keep_alive<1, 2>())
      .def_prop_ro("stages",
                   [](const FileRun& run) -> const engine::Plan& { return *run.input().plan; })
      .def("contents", [](const FileRun& run) { return detached(describe_contents(run.input())); })
      .def("paths", [](const FileRun& run) { return run.input().files.paths(); })
      .def("run", &FileRun::run, "outputs"_a, "folder"_a, "progress"_a.none());
  module.def("run_config", &run_config, "file"_a.none(), "text"_a, "settings"_a, "force"_a,
             "resume"_a, "progress"_a.none());
}

}  // namespace centerburst::python
