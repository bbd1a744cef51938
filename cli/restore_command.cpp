#include "cli/restore_command.hpp"

#include <sstream>

#include "cli/campaign_text.hpp"
#include "cli/launch.hpp"
#include "cli/side_output.hpp"
#include "cli/summary_text.hpp"
#include "cli/terminal.hpp"
#include "datasets/config_file.hpp"
#include "tools/campaign/campaign.hpp"
#include "tools/campaign/file_list.hpp"
#include "tools/report/report.hpp"
#include "tools/restore/restore_file.hpp"

namespace centerburst::cli {
namespace {

namespace fs = std::filesystem;

void restore_one(const RestoreCommand& command, const Config& config, RestoreOptions options) {
  const fs::path output = output_path(config);
  const OpenedInput input(config);
  std::vector<fs::path> files_in_use = input.files.paths();
  files_in_use.emplace_back(command.config.path);
  std::ranges::copy(make_output(output, {})->files(), std::back_inserter(files_in_use));
  const bool is_first = options.ranks.is_first();
  SideOutput json(is_first ? command.json : std::nullopt, "{", command.force, files_in_use);
  SideOutput page(command.report, Report::opening, command.force, files_in_use);

  std::optional<Report> report;
  if (command.report) {
    options.make_observer = [&] {
      return [&started = report.emplace(input)](const Tile& tile) { started.observe(tile); };
    };
  }
  options.on_finished = [&](const Summary& summary) {
    json.prepare(summary.to_json().text() + "\n");
    if (report) page.prepare(report->page(summary));
  };
  const Summary summary = [&] {
    Terminal terminal;
    options.monitor = terminal.monitor();
    return restore_file(input, options);
  }();
  if (!is_first) return;
  const bool is_written = summary.status == Summary::Status::done;
  if (!is_written) options.on_finished(summary);
  for (const std::string& warning : summary.checks.warnings())
    fmt::print(stderr, "restore: warning: {}\n", warning);
  try {
    fmt::print(page.other_stream() == stderr ? stderr : json.other_stream(), "{}{}",
               summary_text(summary),
               command.is_dry ? fmt::format("\n{}", input.config.resolved()) : "");
    json.publish();
    if (report) page.publish();
    flush_standard_output();
  } catch (const std::exception& thrown) {
    if (!is_written) throw;
    fail(ErrorKind::output, "{} The output {} was written all the same.", thrown.what(),
         output.string());
  }
}

/// The first rank's, since another might list them after the first outputs are there.
std::vector<fs::path> agreed_inputs(const Config& config, const Ranks& ranks) {
  std::string names;
  if (ranks.is_first()) {
    for (const fs::path& file : list_inputs(config)) names.append(file).push_back('\0');
  }
  std::istringstream list(ranks.exchange(names).front());
  std::vector<fs::path> files;
  for (std::string name; std::getline(list, name, '\0');) files.emplace_back(name);
  return files;
}

void restore_many(const RestoreCommand& command, Config config, RestoreOptions options) {
  const std::vector<fs::path> files = agreed_inputs(config, options.ranks);
  std::vector<fs::path> files_in_use = files;
  files_in_use.emplace_back(command.config.path);
  for (const Options* source : config.sources()) {
    if (const auto path = source->find<std::string>("path")) files_in_use.emplace_back(*path);
  }
  const bool is_first = options.ranks.is_first();
  if (is_first && (command.json || command.force)) {
    const std::vector<fs::path> outputs = list_outputs(config, files);
    // Without --force, an output replaces only an earlier one.
    std::vector<fs::path> targets = command.force ? outputs : std::vector<fs::path>();
    if (command.json && fs::is_regular_file(*command.json) &&
        !read_opening(*command.json, 16).starts_with(R"({"status": )"))
      targets.emplace_back(*command.json);
    refuse_to_replace_inputs(config, files, targets);
    files_in_use.insert(files_in_use.end(), outputs.begin(), outputs.end());
  }
  SideOutput json(is_first ? command.json : std::nullopt, "{", command.force, files_in_use);
  options.ranks.meet();
  const CampaignSummary summary = [&] {
    Terminal terminal;
    options.monitor = terminal.monitor();
    return run_campaign(config, files, options);
  }();
  if (is_first) {
    fmt::print(stderr, "{}", campaign_warnings(summary));
    fmt::print(json.other_stream(), "{}", campaign_text(summary));
    json.write(summary.to_json().text() + "\n");
  }
  options.ranks.meet();
  if (summary.count({}) == 0) return;
  const bool only_checks = std::ranges::all_of(summary.outcomes, [](const Outcome& outcome) {
    return outcome.facts.status || outcome.facts.failure == ErrorKind::check;
  });
  fail(only_checks ? ErrorKind::check : ErrorKind::input, "{} of {} files failed.",
       summary.count({}), files.size());
}

}  // namespace

std::vector<Override> overrides_in(const ConfigArguments& arguments) {
  std::vector<Override> overrides;
  for (const std::string& assignment : arguments.assignments)
    overrides.emplace_back(assignment, "--set " + assignment);
  if (arguments.backend) overrides.emplace_back("run.backend=" + *arguments.backend, "--backend");
  return overrides;
}

Config load_config(const ConfigArguments& arguments) {
  return read_config(load_tree(arguments.path), overrides_in(arguments));
}

std::string describe_job(const RestoreCommand& command) {
  const Config config = load_config(command.config);
  const auto whole = [](const fs::path& path) {
    return fs::absolute(path).lexically_normal().string();
  };
  return has_pattern(config) ? whole(config.input.get<std::string>("path")) +
                                   whole(config.output.get<std::string>("path"))
                             : whole(output_path(config));
}

void run(const RestoreCommand& command, const Ranks& ranks) {
  Config config = load_config(command.config);
  share_node(ranks, config.run);
  if (command.report && (has_pattern(config) || command.resume || ranks.count() > 1))
    fail(ErrorKind::config,
         "--report shows one whole run of one process. Leave it out with a pattern, --resume or "
         "several ranks.");
  const RestoreOptions options{
      .output = {.force = command.force,
                 .resume = command.resume,
                 .protected_files = {command.config.path},
                 .tell =
                     [](const std::string& note) { fmt::print(stderr, "restore: {}\n", note); }},
      .is_dry = command.is_dry,
      .ranks = ranks};
  if (has_pattern(config)) return restore_many(command, config, options);
  restore_one(command, config, options);
}

}  // namespace centerburst::cli
