#include "core/cores.hpp"

#include <sched.h>
#include <algorithm>
#include <atomic>

namespace centerburst {
namespace {

std::atomic<Index> processes_on_cores = 1;

/// hardware_concurrency() would count the cores that taskset or a batch scheduler withholds.
cpu_set_t allowed_cores() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  return allowed;
}

}  // namespace

Index available_threads() {
  const cpu_set_t allowed = allowed_cores();
  return std::max<Index>(CPU_COUNT(&allowed) / processes_on_cores, 1);
}

std::string describe_cores() {
  const cpu_set_t allowed = allowed_cores();
  return {reinterpret_cast<const char*>(&allowed), sizeof allowed};
}

void share_cores(Index processes) { processes_on_cores = processes; }

}  // namespace centerburst
