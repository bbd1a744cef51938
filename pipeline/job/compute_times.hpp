#pragma once

#include "pipeline/job/stream.hpp"

namespace centerburst {

/// The time of the backend that ran, beside what the slower ones would have taken. Those are
/// scaled up from the validation sample, so a run without validation has none.
std::vector<ComputeTime> compare_compute_times(const Stream& stream, BackendKind backend,
                                               const StreamTally& tally);

}  // namespace centerburst
