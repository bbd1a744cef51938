#pragma once

#include <cstddef>
#include <memory>

#include "core/index.hpp"

namespace centerburst {

/// Uninitialised host memory, aligned for any vector.
using HostBuffer = std::unique_ptr<std::byte, void (*)(std::byte*)>;

HostBuffer allocate_pageable(Index bytes);

}  // namespace centerburst
