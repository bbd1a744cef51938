#pragma once

#include <functional>
#include <memory>

#include "datasets/cube.hpp"
#include "datasets/file.hpp"

namespace centerburst {

/// Unpacks every block of `source` once, on `workers` threads, into `scratch_file`. The result
/// reads any box cheaply; `source` must outlive it. `on_block` is told the samples in each block
/// done, from any thread, and may throw to stop the work.
std::unique_ptr<CubeReader> unpack_cube(const CubeReader& source, File scratch_file, Index workers,
                                        const std::function<void(Index)>& on_block);

}  // namespace centerburst
