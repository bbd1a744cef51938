#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "centerburst/version.hpp"
#include "cli/match_arguments.hpp"
#include "cli/simulate_arguments.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "pipeline/config/manual.hpp"
#include "pipeline/config/schema.hpp"

namespace centerburst::cli {
namespace {

void add_override_options(CLI::App& app, ConfigArguments& config) {
  app.add_option("--backend", config.backend, "auto, cuda, cpu or reference")->type_name("NAME");
  app.add_option("--set", config.assignments, "Overrides a key, as in stages.fft.zero_fill=2")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_config_options(CLI::App& app, ConfigArguments& config) {
  app.add_option("--config", config.path, "The YAML config")->type_name("FILE");
  add_override_options(app, config);
}

void add_view_options(CLI::App& app, ViewCommand& command) {
  app.add_option("FILE", command.file.path,
                 "A config, a file that records its processing, or an output")
      ->required()
      ->type_name("");
  app.add_flag("--no-browser", command.no_browser, "Only prints the page's address");
  app.add_option("--port", command.port, "Of 127.0.0.1; without it, a free one")
      ->type_name("N")
      ->check(CLI::Range(0, 65535));
  add_override_options(app, command.file);
}

void add_report_options(CLI::App& app, ReportCommand& command) {
  app.add_option("OUTPUT", command.output, "An HDF5 or ENVI output")->required()->type_name("");
  app.add_option("--output", command.page, "The page; without it, OUTPUT's name with .html")
      ->type_name("FILE.html");
  app.add_flag("--force", command.force, "Lets the page replace a file of another kind");
}

void add_restore_options(CLI::App& app, RestoreCommand& command) {
  add_config_options(app, command.config);
  app.add_flag("--force", command.force, "Replaces an output that restore did not write");
  app.add_flag("--resume", command.resume,
               "Skips complete outputs, and goes on with unfinished ones");
  app.add_option("--json", command.json, "Writes the summary as JSON; - is standard output")
      ->type_name("FILE");
}

void add_inspection_options(CLI::App& app, InspectionRequest& request) {
  app.add_option("FILE", request.path,
                 "A file of interferograms, or a folder or a quoted pattern of frames")
      ->required()
      ->type_name("");
  // A shell makes many names of a pattern without quotes.
  app.add_option_function<std::vector<std::string>>(
         "MORE",
         [](const auto& /*names*/) {
           fail(ErrorKind::config,
                "FILE is one name. If these are frames, give their folder, or their pattern in "
                "quotes.");
         })
      ->group("");
  app.add_option("--dataset", request.dataset, "The one that is meant, if it has several")
      ->type_name("NAME");
}

void add_characterize_options(CLI::App& app, CharacterizeCommand& command) {
  add_config_options(app, command.config);
  app.get_option("--config")->required();
  app.add_option("--output", command.output, "The HDF5 file for the maps")
      ->type_name("FILE")
      ->required();
  app.add_option("--line", command.line, "A known line in the input, for the wavenumber scale")
      ->type_name("WAVENUMBER");
  app.add_flag("--force", command.force, "Lets --output and --json replace files of another kind");
  app.add_option("--json", command.json, "Writes the findings as JSON; - is standard output")
      ->type_name("FILE");
}

void sort_without_repeats(std::vector<Index>& numbers) {
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

struct BenchArguments {
  BenchCommand bench;
  bool sweep = false;
  std::vector<Index> lengths;

  void add_to(CLI::App& app) {
    add_config_options(app, bench.config);
    app.add_option("--passes", bench.passes, "How often each transform runs [1,10,100]")
        ->delimiter(',')
        ->check(CLI::Range(Index{1}, limits::passes));
    for (CLI::Option* option :
         {app.add_flag("--sweep", sweep,
                       "Times one transform of 256 to 2^22 points, with no config"),
          app.add_option("--lengths", lengths, "The same for these lengths")
              ->delimiter(',')
              ->check(CLI::Range(Index{2}, limits::samples))}) {
      option->excludes("--config", "--backend", "--set", "--passes");
    }
    app.add_option("--repeats", bench.repeats, "Timed runs after one to warm up")
        ->check(CLI::Range(1, 1000))
        ->capture_default_str();
    app.add_option("--json", bench.json, "Writes the results as JSON; - is standard output")
        ->type_name("FILE");
    app.add_flag("--force", bench.force, "Lets --json and --plot replace files of another kind");
    app.add_option("--plot", bench.plot, "Writes a plot as SVG")->type_name("FILE");
  }

  BenchCommand command() {
    sort_without_repeats(bench.passes);
    sort_without_repeats(lengths);
    if (sweep || !lengths.empty()) bench.lengths = lengths;
    if (!bench.lengths && bench.config.path.empty()) {
      fail(ErrorKind::config,
           "restore bench needs --config for the study of passes, or --sweep for that of lengths.");
    }
    return bench;
  }
};

}  // namespace

Command parse_arguments(int count, const char* const* arguments) {
  CLI::App app(
      "Restores spectral cubes from the interferograms of an imaging Fourier-transform "
      "spectrometer.",
      "restore");
  app.set_version_flag("--version", fmt::format("centerburst {}", version));
  app.require_subcommand(0, 1);

  RestoreCommand restore;
  add_restore_options(app, restore);
  app.add_option("--report", restore.report, "Writes a page that shows the result")
      ->type_name("FILE.html");

  InspectCommand inspect;
  CLI::App* inspect_app = app.add_subcommand("inspect", "Tells what a file holds");
  add_inspection_options(*inspect_app, inspect.request);
  inspect_app->add_option("--json", inspect.json, "Writes the same as JSON; - is standard output")
      ->type_name("FILE");
  inspect_app->add_flag("--force", inspect.force, "Lets --json replace a file of another kind");
  InitCommand init;
  CLI::App* init_app = app.add_subcommand("init", "Prints a commented config for a file");
  add_inspection_options(*init_app, init.request);
  CLI::App* check_app = app.add_subcommand(
      "check", "Shows the plan, shapes and memory of a run, and checks a few pixels");
  add_restore_options(*check_app, restore);
  ViewCommand view;
  CLI::App* view_app =
      app.add_subcommand("view", "Explores a cube in a browser, and tunes its recipe there");
  add_view_options(*view_app, view);
  ReportCommand report;
  CLI::App* report_app = app.add_subcommand("report", "Writes a page that shows an output");
  add_report_options(*report_app, report);
  CharacterizeCommand characterize;
  CLI::App* characterize_app = app.add_subcommand(
      "characterize", "Estimates nonlinearity, wavenumber scale and bad pixels from the data");
  add_characterize_options(*characterize_app, characterize);
  BenchArguments bench;
  CLI::App* bench_app =
      app.add_subcommand("bench", "Times the backends over FFT passes or lengths");
  bench.add_to(*bench_app);
  MatchCommand match;
  CLI::App* match_app =
      app.add_subcommand("match", "Finds and counts a template in a cube or an image");
  add_match_options(*match_app, match);
  SimulateArguments simulate;
  CLI::App* simulate_app =
      app.add_subcommand("simulate", "Writes a synthetic cube, its true spectra and a config");
  simulate.add_to(*simulate_app);
  const CLI::App* options_app = app.add_subcommand("options", "Explains every key of a config");
  const CLI::App* schema_app =
      app.add_subcommand("schema", "Prints a JSON Schema of configs, for editors");
  app.footer(stages_overview());

  try {
    app.parse(count, arguments);
  } catch (const CLI::CallForHelp&) {
    return PrintCommand{app.help()};
  } catch (const CLI::CallForVersion& request) {
    return PrintCommand{std::string(request.what()) + "\n"};
  } catch (const CLI::ParseError& error) {
    fail(ErrorKind::config, "{}. See restore --help.", error.what());
  }
  if (!app.get_subcommands().empty() && !app.parse_order().empty()) {
    fail(ErrorKind::config, "{0} does not go with restore {1} there. See restore {1} --help.",
         app.parse_order()[0]->get_name(), app.get_subcommands()[0]->get_name());
  }
  if (inspect_app->parsed()) return inspect;
  if (init_app->parsed()) return init;
  if (view_app->parsed()) return view;
  if (report_app->parsed()) return report;
  if (characterize_app->parsed()) return characterize;
  if (bench_app->parsed()) return bench.command();
  if (match_app->parsed()) return completed(match);
  if (simulate_app->parsed()) return simulate.command();
  if (options_app->parsed()) return PrintCommand{options_manual()};
  if (schema_app->parsed()) return PrintCommand{config_schema().text() + "\n"};
  restore.is_dry = check_app->parsed();
  if (restore.config.path.empty()) {
    fail(ErrorKind::config,
         "--config is missing. Run restore --config cube.yaml; restore simulate "
         "writes a cube and a config to try, and restore --help lists all options.");
  }
  return restore;
}

}  // namespace centerburst::cli
