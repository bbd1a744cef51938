#include "cli/commands.hpp"

#include "cli/restore_command.hpp"
#include "cli/side_output.hpp"
#include "cli/study_text.hpp"
#include "tools/restore/restore_file.hpp"

#include "tools/bench/length_sweep.hpp"

namespace centerburst::cli {
namespace {

namespace fs = std::filesystem;

/// A file, and all that its datasets are read from.
std::vector<fs::path> files_behind(const fs::path& path,
                                   const std::optional<std::string>& side_output) {
  std::vector<fs::path> files{path};
  if (!side_output || !fs::exists(*side_output)) return files;
  for (const std::string& dataset : list_datasets(path, {"FILE", "--dataset"})) {
    try {
      const auto cube = open_cube(path, dataset);
      std::ranges::copy(cube->info().files, std::back_inserter(files));
    } catch (const Error&) {
      // The command itself tells what is wrong with it.
      continue;
    }
  }
  return files;
}

struct StudyOutputs {
  SideOutput json;
  SideOutput plot;

  StudyOutputs(const BenchCommand& command, std::vector<fs::path> files_in_use)
      : json(command.json, "{", command.force, files_in_use),
        plot(command.plot, "<svg", command.force, files_in_use) {}

  /// Takes a PassStudy or a LengthSweep.
  template <class Study>
  void write(const Study& study, const std::string& text) {
    fmt::print(plot.other_stream() == stderr ? stderr : json.other_stream(), "{}", text);
    json.write(study.to_json().text() + "\n");
    plot.write(study.to_plot().to_svg());
  }
};

}  // namespace

void run(const InspectCommand& command) {
  std::vector<fs::path> files_in_use = files_behind(command.request.path, command.json);
  SideOutput json(command.json, "{", command.force, files_in_use);
  const Inspection inspection = inspect_file(command.request);
  fmt::print(json.other_stream(), "{}", inspection.text);
  json.write(inspection.json.text() + "\n");
}

void run(const InitCommand& command) { fmt::print("{}", initial_config(command.request)); }

void run(const BenchCommand& command) {
  if (command.lengths) {
    StudyOutputs outputs(command, {});
    const LengthSweep sweep = sweep_lengths(
        backend_contenders(), command.lengths->empty() ? default_sweep_lengths() : *command.lengths,
        command.repeats);
    return outputs.write(sweep, sweep.to_table());
  }
  const Config config = load_config(command.config);
  const OpenedInput input(config);
  std::vector<fs::path> files_in_use = input.files.paths();
  files_in_use.emplace_back(command.config.path);
  if (config.output.find<std::string>("path"))
    std::ranges::copy(make_output(output_path(config), {})->files(),
                      std::back_inserter(files_in_use));
  StudyOutputs outputs(command, files_in_use);

  const PassStudy study = study_passes(input, command.passes, command.repeats);
  outputs.write(study, study_text(study, volume(input.plan->spectra().output.pixels)));
}

void run(const MatchCommand& command) {
  MatchRequest request = command.request;
  // One image does not repay a GPU's start-up.
  if (command.backend != "auto") request.backend = named_backend(command.backend);
  std::vector<fs::path> files_in_use = files_behind(request.scene.path, command.json);
  if (!request.pattern.path.empty())
    std::ranges::copy(files_behind(request.pattern.path, command.json),
                      std::back_inserter(files_in_use));
  SideOutput json(command.json, "{", command.force, files_in_use);
  const MatchResult result = run_match(request);
  fmt::print(json.other_stream(), "{}", result.to_table());
  json.write(result.to_json().text() + "\n");
}

void run(const SimulateCommand& command) {
  const fs::path config = write_simulation(command.simulation, command.file);
  fmt::print("Wrote {}: {}. Its config is {}.\n", command.file.path.string(),
             describe_size(command.simulation), config.string());
}

void run(const PrintCommand& command) { fmt::print("{}", command.text); }

}  // namespace centerburst::cli
