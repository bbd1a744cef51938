#include "datasets/bus_errors.hpp"

#include <csetjmp>
#include <csignal>
#include <mutex>

namespace centerburst {
namespace {

thread_local sigjmp_buf* volatile bus_error_exit = nullptr;
struct sigaction earlier_bus_action;

void on_bus_error(int signal, siginfo_t* cause, void* /*context*/) {
  if (bus_error_exit != nullptr && cause->si_code > 0) siglongjmp(*bus_error_exit, 1);
  // Another process has sent it, or it has struck elsewhere.
  sigaction(signal, &earlier_bus_action, nullptr);
  std::raise(signal);
}

void handle_bus_errors() {
  struct sigaction action {};
  action.sa_sigaction = on_bus_error;
  // The signal stays unblocked, so that no system call is needed to save the mask.
  action.sa_flags = SA_SIGINFO | SA_NODEFER;
  sigaction(SIGBUS, &action, &earlier_bus_action);
}

}  // namespace

bool runs_without_bus_error(FunctionRef<void()> work) {
  static std::once_flag is_handled;
  std::call_once(is_handled, handle_bus_errors);
  sigjmp_buf exit;
  if (sigsetjmp(exit, 0) != 0) {
    bus_error_exit = nullptr;
    return false;
  }
  bus_error_exit = &exit;
  work();
  bus_error_exit = nullptr;
  return true;
}

}  // namespace centerburst
