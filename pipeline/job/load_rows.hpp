#pragma once

#include <cstddef>
#include <vector>

#include "pipeline/job/job.hpp"

namespace centerburst {

/// Reads the cube's first pixels into a row each: as many as can be held twice over, with their
/// results, within `run.memory_mb`.
std::vector<std::byte> load_rows(const OpenedInput& input, const Options& run);

}  // namespace centerburst
