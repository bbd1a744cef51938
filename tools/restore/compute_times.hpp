#pragma once

#include "tools/restore/summary.hpp"

namespace centerburst {

/// The CPU's time for a few pixels, on one thread.
struct CpuTrial {
  double seconds = 0;
  Index pixels = 0;
};

/// Times the CPU on the first pixels of a finished tile of the spectra, which lies in host memory.
CpuTrial try_on_cpu(const engine::Plan& plan, const Tile& tile);

/// The time of the backend that ran, beside what the slower ones would have taken. Those are
/// scaled up from a few pixels, and a run without validation has none.
std::vector<ComputeTime> compare_compute_times(const engine::Plan& plan, const Tally& tally,
                                               const CpuTrial& cpu_trial, Index ranks);

}  // namespace centerburst
