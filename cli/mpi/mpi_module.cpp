// MPI's default handler ends all ranks on any error of its own.

#include "cli/mpi/mpi_module.hpp"

#include <mpi.h>

#include <chrono>
#include <numeric>
#include <thread>

#include "centerburst/export.h"

namespace centerburst::cli {
namespace {

std::vector<std::string> all_gather(const std::string& own) {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  const auto size = static_cast<int>(own.size());
  std::vector<int> sizes(count);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD, &request);
  // A blocking call would spin on a core that a slower rank may need.
  for (int is_done = 0;
       MPI_Test(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && is_done == 0;)
    std::this_thread::sleep_for(std::chrono::microseconds(100));

  std::vector<int> starts(count);
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  std::string joined(starts.back() + sizes.back(), '\0');
  MPI_Allgatherv(own.data(), size, MPI_BYTE, joined.data(), sizes.data(), starts.data(), MPI_BYTE,
                 MPI_COMM_WORLD);
  std::vector<std::string> all(count);
  for (int rank = 0; rank < count; ++rank) all[rank] = joined.substr(starts[rank], sizes[rank]);
  return all;
}

Ranks start() {
  int support = 0;
  int own = 0;
  int count = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &support);
  MPI_Comm_rank(MPI_COMM_WORLD, &own);
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return {own, count, all_gather};
}

}  // namespace

extern "C" CENTERBURST_API const MpiModule centerburst_mpi_module{start, [] { MPI_Finalize(); }};

}  // namespace centerburst::cli
