#include "cli/characterize_command.hpp"

#include "cli/restore_command.hpp"
#include "cli/side_output.hpp"
#include "cli/terminal.hpp"
#include "core/error.hpp"
#include "tools/campaign/file_list.hpp"
#include "tools/characterize/characterize.hpp"
#include "tools/characterize/instrument_file.hpp"

namespace centerburst::cli {

void run(const CharacterizeCommand& command) {
  Config config = load_config(command.config);
  if (has_pattern(config)) {
    fail(ErrorKind::config,
         "restore characterize takes one file, and input.path is a pattern. Choose one with --set "
         "input.path=FILE.");
  }
  const OpenedFiles files(config);
  std::vector<std::filesystem::path> files_in_use = files.paths();
  files_in_use.emplace_back(command.config.path);
  characterize::InstrumentFile maps(command.output, files_in_use, command.force);
  files_in_use.emplace_back(command.output);
  SideOutput json(command.json, "{", command.force, files_in_use);

  const characterize::Characterization result = [&] {
    Terminal terminal;
    return characterize::characterize_instrument(config, files, {command.output, command.line},
                                                 terminal.monitor());
  }();
  json.prepare(result.to_json().text() + "\n");
  maps.publish(result, config);
  for (const std::string& warning : result.warnings())
    fmt::print(stderr, "restore: warning: {}\n", warning);
  fmt::print(json.other_stream(), "{}", result.to_yaml());
  json.publish();
}

}  // namespace centerburst::cli
