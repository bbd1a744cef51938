#include <csignal>
#include <cstdio>
#include <filesystem>
#include <set>

#include "cli/characterize_command.hpp"
#include "cli/commands.hpp"
#include "cli/launch.hpp"
#include "cli/restore_command.hpp"
#include "cli/side_output.hpp"
#include "cli/view_command.hpp"
#include "core/error.hpp"
#include "core/overloaded.hpp"

namespace centerburst::cli {
namespace {

int report(const std::exception& thrown, bool is_speaker) {
  const Error error = as_error(thrown);
  if (is_speaker) std::fprintf(stderr, "restore: error: %s\n", error.what());
  return static_cast<int>(error.kind());
}

/// A launcher may also start tasks that each have an output of their own.
bool have_one_job(const Ranks& ranks, int count, char** arguments) {
  if (ranks.count() == 1) return true;
  const auto all_agree = [&](const std::string& own) {
    const std::vector<std::string> all = ranks.exchange(own);
    std::set<std::string> different(all.begin(), all.end());
    different.erase("");
    return different.size() <= 1;
  };
  std::string job = std::filesystem::current_path();
  for (int i = 1; i < count; ++i) job.append(1, '\0').append(arguments[i]);
  if (all_agree(job)) return true;
  try {
    const Command command = parse_arguments(count, arguments);
    if (const auto* restore = std::get_if<RestoreCommand>(&command)) job = describe_job(*restore);
  } catch (const Error&) {
    // The run meets it again, and reports it.
    job.clear();
  }
  return all_agree(job);
}

int run_on(const Ranks& ranks, int count, char** arguments) try {
  const Overloaded dispatch{[&](const RestoreCommand& command) { run(command, ranks); },
                            [&](const auto& command) {
                              if (ranks.is_first()) run(command);
                            }};
  ranks.run_together([&] {
    std::visit(dispatch, parse_arguments(count, arguments));
    flush_standard_output();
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
  const bool is_shared = centerburst::cli::have_one_job(launch.ranks(), argc, argv);
  return centerburst::cli::run_on(is_shared ? launch.ranks() : centerburst::Ranks(), argc, argv);
} catch (const std::exception& thrown) {
  return centerburst::cli::report(thrown, true);
}
