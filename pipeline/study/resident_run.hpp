#pragma once

#include <memory>
#include <vector>

#include "pipeline/backends.hpp"

namespace centerburst {

/// Restores rows that are in host memory, tile by tile on several runners at once.
class ResidentRun {
 public:
  /// `backend` and `program` must outlive this.
  ResidentRun(BackendKind kind, const Backend& backend, const Options& run, const Program& program,
              Index pixels);

  /// Returns the runners' seconds, summed.
  RunnerSeconds run(const Batch& rows, Index most_workers);
  RunnerSeconds run(const Batch& rows) { return run(rows, std::ssize(runners_)); }

 private:
  const Program& program_;
  Index tile_pixels_;
  std::vector<std::unique_ptr<Runner>> runners_;
};

}  // namespace centerburst
