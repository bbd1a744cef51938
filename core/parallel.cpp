#include "core/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace centerburst {

Index available_threads() {
  // hardware_concurrency() would count the cores that taskset or a batch scheduler withholds.
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  return std::max(CPU_COUNT(&allowed), 1);
}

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
