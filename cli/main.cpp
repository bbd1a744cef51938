#include <csignal>
#include <cstdio>

#include "cli/commands.hpp"
#include "cli/launch.hpp"
#include "cli/restore_command.hpp"
#include "core/error.hpp"
#include "core/overloaded.hpp"

namespace centerburst::cli {
namespace {

int report(const std::exception& thrown, bool is_speaker) {
  const Error error = as_error(thrown);
  if (is_speaker) std::fprintf(stderr, "restore: error: %s\n", error.what());
  return static_cast<int>(error.kind());
}

int run_on(const Ranks& ranks, int count, char** arguments) try {
  const Overloaded dispatch{[&](const RestoreCommand& command) { run(command, ranks); },
                            [&](const auto& command) {
                              if (ranks.is_first()) run(command);
                            }};
  ranks.run_together([&] {
    std::visit(dispatch, parse_arguments(count, arguments));
    if (std::fflush(stdout) != 0) fail(ErrorKind::output, "cannot write to standard output.");
  });
  return 0;
} catch (const std::exception& thrown) {
  return report(thrown, ranks.is_first());
}

}  // namespace
}  // namespace centerburst::cli

int main(int argc, char** argv) try {
  // Past a limit on file size, a write then fails with a message and the partial file is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  const centerburst::cli::Launch launch;
  return centerburst::cli::run_on(launch.ranks(), argc, argv);
} catch (const std::exception& thrown) {
  return centerburst::cli::report(thrown, true);
}
