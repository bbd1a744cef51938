#include <csignal>
#include <cstdio>
#include <filesystem>
#include <new>

#include "centerburst/error.hpp"
#include "cli/commands.hpp"

namespace {

using centerburst::ErrorKind;

int report(const char* message, int exit_code) {
  std::fprintf(stderr, "restore: error: %s\n", message);
  return exit_code;
}

}  // namespace

int main(int argc, char** argv) {
  // Past a limit on file size, a write then fails with a message and the partial file is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    std::visit([](const auto& command) { centerburst::cli::run(command); },
               centerburst::cli::parse_arguments(argc, argv));
    if (std::fflush(stdout) == 0) return 0;
    return report("cannot write to standard output.", static_cast<int>(ErrorKind::output));
  } catch (const centerburst::Error& error) {
    return report(error.what(), static_cast<int>(error.kind()));
  } catch (const std::bad_alloc&) {
    return report("the machine is out of memory. Lower run.memory_mb.",
                  static_cast<int>(ErrorKind::config));
  } catch (const std::filesystem::filesystem_error& error) {
    return report(error.what(), static_cast<int>(ErrorKind::output));
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
}
