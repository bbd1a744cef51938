#pragma once

#include "pipeline/chain_set.hpp"
#include "pipeline/monitor.hpp"
#include "pipeline/processor.hpp"

namespace centerburst {

/// Measures the motion that `chains.pending_motion` asks for, in the input `frames`. Its workers
/// share `bytes`, though one runs in any case, on a few megabytes. The result depends on neither.
std::shared_ptr<const Motion> register_frames(const ChainSet& chains, const Source& frames,
                                              const Processor& processor, Index bytes,
                                              const Monitor& monitor);

}  // namespace centerburst
