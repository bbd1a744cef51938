#include "cli/view_command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "cli/restore_command.hpp"
#include "cli/side_output.hpp"
#include "cli/terminal.hpp"
#include "core/limits.hpp"
#include "datasets/config_file.hpp"
#include "datasets/formats/text.hpp"
#include "datasets/placeholders.hpp"
#include "pipeline/config/sections.hpp"
#include "tools/campaign/file_list.hpp"
#include "tools/report/report.hpp"
#include "tools/view/server.hpp"

namespace centerburst::cli {
namespace {

namespace fs = std::filesystem;

bool is_config(const fs::path& path) try {
  const std::string ending = formats::lower_case(path.extension().string());
  return ending == ".yaml" || ending == ".yml" ||
         (fs::is_regular_file(path) && fs::file_size(path) <= limits::config_bytes &&
          load_tree(path).child("input").kind == ConfigNode::Kind::map);
} catch (const Error&) {
  return false;
}

bool records_processing(const fs::path& path) try {
  const auto datasets = list_datasets(path, {"FILE", "input.dataset"});
  return !datasets.empty() && open_cube(path, datasets.front())->measurement().processing;
} catch (const Error& error) {
  if (std::error_code absent; !fs::exists(path, absent)) throw;
  fail(error.kind(), "of its own outputs, restore view opens only HDF5 and ENVI. As an input, {}",
       error.what());
}

/// For a file that records its processing.
Config recorded_config(const ConfigArguments& arguments) {
  std::vector<Override> overrides{{"input.path=" + arguments.path, "FILE"},
                                  {"input.processing=recorded", "FILE"}};
  std::ranges::copy(overrides_in(arguments), std::back_inserter(overrides));
  Config config = read_config({.origin = {arguments.path, {}}}, overrides);
  if (!records_processing(arguments.path)) {
    fail(ErrorKind::input,
         "{0} is no config, no HDF5 or ENVI output of restore, and records no processing. If it "
         "holds interferograms, write a config for it, and view that: restore init {0} > cube.yaml",
         arguments.path);
  }
  return config;
}

Config config_to_view(const ConfigArguments& arguments) {
  Config config = is_config(arguments.path) ? load_config(arguments) : recorded_config(arguments);
  if (has_pattern(config)) {
    const std::vector<fs::path> files = list_inputs(config);
    fmt::print(stderr,
               "restore: showing {}, the first of {}. Choose another with --set input.path=…\n",
               files.front().string(), files.size());
    config = config_for(std::move(config), files.front());
  }
  // So that the recipe which the page saves can run.
  if (!config.output.find<std::string>("path")) {
    const fs::path folder = fs::absolute(arguments.path).parent_path();
    config.output.set("path", (folder / "{stem}_spectra.h5").string());
  }
  return config;
}

std::unique_ptr<view::Subject> open_subject(const ConfigArguments& arguments) {
  Terminal terminal;
  if (!StoredOutput::is_at(arguments.path))
    return view::make_tuning(config_to_view(arguments), terminal.monitor());
  ConfigNode settings{.origin = {arguments.path, {}}};
  for (const Override& change : overrides_in(arguments)) change.apply(settings, 0);
  settings.expect_keys({"run"}, "the viewer of an output");
  return view::open_output(arguments.path,
                           Options("run", run_section().options, settings.child("run")));
}

/// Where there is no desktop, xdg-open would start a text browser on our terminal.
void open_browser(std::string address) {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  if (!is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") && !is_set("BROWSER")) return;
  std::string program = "xdg-open";
  const std::array<char*, 3> arguments{program.data(), address.data(), nullptr};
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  // The browser must keep neither our port nor our files, nor end with our Ctrl-C.
  posix_spawn_file_actions_addclosefrom_np(&streams, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t child = 0;
  if (posix_spawnp(&child, program.c_str(), &streams, &attributes, arguments.data(), environ) ==
      0) {
    std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  } else {
    fmt::print(stderr, "restore: there is no xdg-open. Open the address in a browser.\n");
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
}

std::atomic<bool> viewer_is_stopped = false;

}  // namespace

void run(const ViewCommand& command) {
  view::require_server();
  view::Session session(open_subject(command.file));
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { viewer_is_stopped = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  const auto announce = [&](const view::Addresses& addresses) {
    fmt::print("{}\n", addresses.page);
    flush_standard_output();
    fmt::print(stderr, "restore: the viewer is at that address. Ctrl-C ends it.\n");
    if (!command.no_browser) open_browser(addresses.ticket);
  };
  view::serve(session, command.port, announce, viewer_is_stopped);
}

void run(const ReportCommand& command) {
  const StoredOutput output(command.output);
  std::vector<fs::path> files_in_use = output.files();
  const std::string target =
      command.page.value_or(fs::path(command.output).replace_extension(".html"));
  SideOutput page(target, Report::opening, command.force, files_in_use);
  Terminal terminal;
  page.write(report_on(output, terminal.monitor()));
  if (page.other_stream() == stdout) fmt::print("Wrote {}.\n", target);
}

}  // namespace centerburst::cli
