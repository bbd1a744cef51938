#pragma once

#include "core/thread_pool.hpp"
#include "library/execution.hpp"
#include "library/pass.hpp"

namespace centerburst {

/// Takes arrays in host memory through a pass, tile by tile on several threads. A tile that is one
/// run of an array is used where it lies, and any other is copied.
class HostRun {
 public:
  /// `pass` must outlive this.
  HostRun(const Pass& pass, const Processor& processor, const Options& run);

  /// `report` is told the fraction that is done, on this thread. It may throw to end the run.
  void run(const void* input, const Targets& targets, FunctionRef<void(double)> report);

 private:
  struct Worker {
    std::unique_ptr<TileRunner> runner;
    /// The first two are null if no tile needs them.
    HostBuffer samples;
    HostBuffer values;
    HostBuffer zpd;
    HostBuffer flags;
    Batch batch;
  };

  [[nodiscard]] Box samples_of(const Box& tile) const;
  [[nodiscard]] bool lies_in_input(const Box& samples) const;
  void restore(const Box& tile, const void* input, const Targets& targets, Worker& worker) const;

  const Pass& pass_;
  const Program& program_;
  Processor processor_;
  Grid tiles_;
  ThreadPool pool_;
  std::vector<Worker> workers_;
};

}  // namespace centerburst
