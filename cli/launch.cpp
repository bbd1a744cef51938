#include "cli/launch.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "cli/mpi/mpi_module.hpp"
#include "core/cores.hpp"
#include "core/error.hpp"

namespace centerburst::cli {
namespace {

/// As Open MPI's mpirun, srun and the launchers of other MPIs tell it. The tasks of an srun without
/// MPI are each on their own.
Index launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* value = std::getenv(name)) return std::atoll(value);
  }
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  return tasks != nullptr && std::getenv("PMIX_RANK") != nullptr ? std::atoll(tasks) : 1;
}

/// Beside the program where that is built, and in the library's folder where it is installed.
std::filesystem::path module_path() {
  const std::filesystem::path folder =
      std::filesystem::read_symlink("/proc/self/exe").parent_path();
  return exists(folder / MpiModule::file) ? folder / MpiModule::file
                                          : folder / CENTERBURST_MODULE_FOLDER / MpiModule::file;
}

}  // namespace

Launch::Launch() {
  const Index count = launched_ranks();
  if (count <= 1) return;
  // Open MPI's own modules need its symbols.
  void* handle = dlopen(module_path().c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (handle == nullptr) {
    fail(ErrorKind::config,
         "this is one of {} ranks, but restore has no MPI here ({}). Install Open MPI's "
         "development package and build again, or run one process; separate tasks take srun "
         "--mpi=none.",
         count, dlerror());
  }
  const auto* module = static_cast<const MpiModule*>(dlsym(handle, MpiModule::symbol));
  ranks_ = module->start();
  finish_ = module->finish;
  if (ranks_.count() == count) return;
  finish_();
  fail(ErrorKind::config,
       "{} processes were started, but MPI sees {}. Use Open MPI's mpirun, or srun --mpi=pmix; "
       "separate tasks take srun --mpi=none.",
       count, ranks_.count());
}

Launch::~Launch() {
  if (finish_ != nullptr) finish_();
}

void share_node(const Ranks& ranks, Options& run) {
  if (ranks.count() == 1) return;
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  const std::string node = name.data();
  const std::vector<std::string> nodes = ranks.exchange(node);
  if (!run.find<Index>("gpu"))
    run.set("gpu", Index{std::count(nodes.begin(), nodes.begin() + ranks.own(), node)});
  const std::string cores = node + describe_cores();
  share_cores(std::ranges::count(ranks.exchange(cores), cores));
}

}  // namespace centerburst::cli
