#pragma once

#include "pipeline/job/task.hpp"

namespace centerburst {

/// Times the CPU on the first pixels of a batch.
CpuTrial try_on_cpu(const Stream& stream, const Batch& batch);

/// The time of the backend that ran, beside what the slower ones would have taken. Those are
/// scaled up from a few pixels, and a run without validation has none.
std::vector<ComputeTime> compare_compute_times(const Task& task, const Options& run,
                                               const StreamTally::Sums& tally, Index ranks);

}  // namespace centerburst
