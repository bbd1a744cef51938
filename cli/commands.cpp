#include "cli/commands.hpp"

#include "cli/side_output.hpp"
#include "cli/study_text.hpp"
#include "cli/summary_text.hpp"
#include "cli/terminal.hpp"
#include "pipeline/job/job.hpp"
#include "pipeline/job/resident_input.hpp"
#include "pipeline/report/report.hpp"
#include "pipeline/study/length_sweep.hpp"

namespace centerburst::cli {
namespace {

namespace fs = std::filesystem;

Config load_config(const ConfigArguments& arguments) {
  std::vector<Override> overrides;
  for (const std::string& assignment : arguments.assignments)
    overrides.emplace_back(assignment, "--set " + assignment);
  if (arguments.backend) overrides.emplace_back("run.backend=" + *arguments.backend, "--backend");
  return read_config(load_tree(arguments.path), overrides);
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

void run(const RestoreCommand& command) {
  const Config config = load_config(command.config);
  const fs::path output = output_path(config);
  OpenedInput input(config);
  std::vector<fs::path> files_in_use = input.cubes.files();
  files_in_use.insert(files_in_use.end(), {command.config.path, output});
  SideOutput json(command.json, "{", command.force, files_in_use);
  SideOutput page(command.report, "<!doctype html>", command.force, files_in_use);

  std::optional<Report> report;
  const auto start_report = [&]() -> Observer {
    if (!command.report) return {};
    return [&started = report.emplace(input)](const Batch& batch) { started.observe(batch); };
  };
  const Summary summary = [&] {
    Terminal terminal;
    return run_job(input, {command.force, {command.config.path}, terminal.monitor(), start_report});
  }();
  for (const std::string& warning : summary.warnings)
    fmt::print(stderr, "restore: warning: {}\n", warning);
  fmt::print(page.other_stream() == stderr ? stderr : json.other_stream(), "{}",
             summary_text(summary));
  json.write(summary.to_json().text() + "\n");
  if (report) page.write(report->page(summary));
}

void run(const InspectCommand& command) {
  std::vector<fs::path> files_in_use{command.request.path};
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
  OpenedInput input(config);
  std::vector<fs::path> files_in_use = input.cubes.files();
  files_in_use.emplace_back(command.config.path);
  if (config.output.find<std::string>("path")) files_in_use.push_back(output_path(config));
  StudyOutputs outputs(command, files_in_use);

  input.measure_motion({});
  const CubePlan& plan = input.plan.spectra;
  const PassStudy study =
      study_passes(config.run, plan, ResidentInput(input).cube(), command.passes, command.repeats);
  outputs.write(study, study_text(study, volume(plan.output.pixels)));
}

void run(const MatchCommand& command) {
  MatchRequest request = command.request;
  // One image does not repay a GPU's start-up.
  if (command.backend != "auto") request.backend = named_backend(command.backend);
  std::vector<fs::path> files_in_use{request.scene.path, request.pattern.path};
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
