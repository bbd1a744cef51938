#include "cli/terminal.hpp"

#include <unistd.h>

#include <csignal>

namespace centerburst::cli {
namespace {

constexpr double refresh_seconds = 0.25;
constexpr const char* clear_line = "\r\033[K";

std::atomic<bool> interrupted = false;

void handle_interrupts(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  // A second signal ends the program at once.
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

}  // namespace

Terminal::Terminal() {
  handle_interrupts([](int /*signal*/) {
    interrupted = true;
    constexpr std::string_view note =
        "\nrestore: stopping after the tiles in flight; interrupt again to quit at once\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, note.data(), note.size());
  });
}

Terminal::~Terminal() {
  handle_interrupts(SIG_DFL);
  if (has_shown_) std::fputs(clear_line, stderr);
}

Monitor Terminal::monitor() {
  Monitor monitor{.cancelled = &interrupted};
  if (isatty(STDERR_FILENO) != 0) {
    monitor.on_progress = [this](std::string_view activity, double fraction) {
      show(activity, fraction);
    };
  }
  return monitor;
}

void Terminal::show(std::string_view activity, double fraction) {
  const std::scoped_lock lock(mutex_);
  if (activity != activity_) {
    activity_ = activity;
    since_activity_began_.lap();
  }
  if (since_shown_.seconds() < refresh_seconds) return;
  since_shown_.lap();
  has_shown_ = true;
  fmt::print(stderr, "{}{} {:3.0f}%, {:.0f} s left", clear_line, activity, 100 * fraction,
             since_activity_began_.seconds() * (1 - fraction) / fraction);
}

}  // namespace centerburst::cli
