#include "cli/commands.hpp"

#include "cli/summary_text.hpp"
#include "cli/terminal.hpp"
#include "pipeline/job/job.hpp"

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

/// A file beside the main output. It is claimed before the work, so that a bad path costs no run.
class SideOutput {
 public:
  SideOutput(const std::optional<std::string>& target, const std::vector<fs::path>& files_in_use)
      : to_standard_output_(target == "-" || target == "/dev/stdout") {
    if (!target || to_standard_output_) return;
    refuse_to_replace(*target, files_in_use);
    file_.emplace(*target);
  }

  /// Where text for people goes, so that it does not mix with this output.
  [[nodiscard]] std::FILE* other_stream() const { return to_standard_output_ ? stderr : stdout; }

  void write(const std::string& text) {
    if (to_standard_output_) fmt::print("{}", text);
    if (!file_) return;
    file_->file().write(0, text.data(), std::ssize(text));
    file_->commit();
  }

 private:
  bool to_standard_output_;
  std::optional<PartialFile> file_;
};

}  // namespace

void run(const RestoreCommand& command) {
  const Config config = load_config(command.config);
  const fs::path output = output_path(config);
  const OpenedInput input(config);
  std::vector<fs::path> files_in_use = input.cube->info().files;
  files_in_use.insert(files_in_use.end(), {command.config.path, output});
  SideOutput json(command.json, files_in_use);

  const Summary summary = [&] {
    Terminal terminal;
    return run_job(config, input, {command.force, {command.config.path}, terminal.monitor()});
  }();
  for (const std::string& warning : summary.warnings)
    fmt::print(stderr, "restore: warning: {}\n", warning);
  fmt::print(json.other_stream(), "{}", summary_text(summary));
  json.write(summary.to_json().text() + "\n");
}

void run(const SimulateCommand& command) {
  const fs::path config = write_simulation(command.simulation, command.file);
  fmt::print("Wrote {}: {} pixels of {} samples. Its config is {}.\n", command.file.path.string(),
             to_string(command.simulation.pixels), command.simulation.samples, config.string());
}

void run(const PrintCommand& command) { fmt::print("{}", command.text); }

}  // namespace centerburst::cli
