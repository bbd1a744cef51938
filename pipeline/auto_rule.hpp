#pragma once

#include "core/ops.hpp"
#include "core/options.hpp"

namespace centerburst {

/// Whether a GPU, were there one, would take this many pixels from file to file sooner than the
/// CPU.
bool gpu_would_win(const Options& run, const Program& program, Index pixels);

}  // namespace centerburst
