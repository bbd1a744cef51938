#pragma once

#include <cstddef>

#include "core/index.hpp"

namespace centerburst::cpu {

/// A memcpy for a target that will not be read soon: it is not fetched into the cache first.
void streaming_copy(std::byte* target, const std::byte* source, Index bytes);

}  // namespace centerburst::cpu
