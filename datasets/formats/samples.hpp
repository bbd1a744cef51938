#pragma once

// What every reader does with an array's shape and bytes.

#include <cstddef>
#include <string>

#include "datasets/cube.hpp"

namespace centerburst::formats {

/// Refuses a shape that no cube can have. After this, its size in bytes fits an Index.
void check_shape(const Shape& shape, const std::string& title, const std::string& key);

void swap_bytes(std::byte* samples, Index count, SampleFormat format);

}  // namespace centerburst::formats
