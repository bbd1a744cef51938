#include "pipeline/study/resident_run.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace centerburst {

ResidentRun::ResidentRun(BackendKind kind, const Backend& backend, const Options& run,
                         const Program& program, Index pixels)
    : program_(program) {
  const auto [workers, file_tile] = appetite(kind, run, program, pixels);
  // No tile has to be pinned here, and the bus pauses less often between larger ones.
  const Index tile = kind == BackendKind::cuda ? 4 * file_tile : file_tile;
  tile_pixels_ = std::min(run.find<Index>("tile_pixels").value_or(tile), pixels);
  runners_.resize(std::min(workers, ceil_div(pixels, tile_pixels_)));
  for (auto& runner : runners_) runner = backend.make_runner(tile_pixels_);
}

RunnerSeconds ResidentRun::run(const Batch& rows, Index most_workers) {
  std::vector<RunnerSeconds> seconds(most_workers);
  run_workers(
      most_workers, ceil_div(rows.pixels, tile_pixels_), [&](Index worker, WorkQueue& queue) {
        while (const auto tile = queue.next()) {
          const Index first = *tile * tile_pixels_;
          seconds[worker] +=
              runners_[worker]->run({.samples = static_cast<const std::byte*>(rows.samples) +
                                                first * program_.input_bytes(),
                                     .pixels = std::min(tile_pixels_, rows.pixels - first),
                                     .spectra = rows.spectra + first * program_.output_floats,
                                     .zpd = rows.zpd + first,
                                     .flags = rows.flags + first});
        }
      });
  RunnerSeconds total;
  for (const RunnerSeconds& own : seconds) total += own;
  return total;
}

}  // namespace centerburst
