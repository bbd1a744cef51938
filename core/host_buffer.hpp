#pragma once

#include <cstddef>
#include <memory>

#include "core/index.hpp"

namespace centerburst {

/// Uninitialised host memory, aligned for any vector.
using HostBuffer = std::unique_ptr<std::byte, void (*)(std::byte*)>;

HostBuffer allocate_pageable(Index bytes);

/// For memory that has not been touched yet. A huge page costs one fault and one TLB entry in place
/// of 512.
void prefer_huge_pages(void* memory, Index bytes);

}  // namespace centerburst
