#pragma once

#include "core/options.hpp"
#include "core/ranks.hpp"

namespace centerburst::cli {

/// While it lives, this process is one of the ranks that mpirun or srun has started, if they have.
/// Otherwise MPI is neither started nor loaded.
class Launch {
 public:
  Launch();
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  [[nodiscard]] const Ranks& ranks() const { return ranks_; }

 private:
  Ranks ranks_;
  void (*finish_)() = nullptr;
};

/// Gives each rank a GPU of its node, and its share of the cores that it has in common with others.
void share_node(const Ranks& ranks, Options& run);

}  // namespace centerburst::cli
