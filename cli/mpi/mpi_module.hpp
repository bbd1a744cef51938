#pragma once

// The only code that links MPI lies in a module, which a plain run does not load.

#include "core/ranks.hpp"

namespace centerburst::cli {

struct MpiModule {
  static constexpr const char* file = "centerburst_mpi.so";
  static constexpr const char* symbol = "centerburst_mpi_module";

  Ranks (*start)();
  void (*finish)();
};

}  // namespace centerburst::cli
