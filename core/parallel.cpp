#include "core/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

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

void run_workers(Index workers, Index items, const std::function<void(Index, WorkQueue&)>& work) {
  WorkQueue queue(items);
  std::exception_ptr failure;
  std::once_flag first_failure;
  const auto guarded = [&](Index worker) {
    try {
      work(worker, queue);
    } catch (...) {
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
      queue.abandon();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (Index worker = 1; worker < std::min(workers, items); ++worker) {
      threads.emplace_back(guarded, worker);
    }
    guarded(0);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace centerburst
