#pragma once

#include "datasets/cube.hpp"

namespace centerburst::formats {

inline constexpr std::string_view mean_dataset = "/mean";

/// The mean of a cube along axis 0, as for a stack of dark frames. It is taken as it is read.
std::unique_ptr<CubeReader> mean_of_frames(std::unique_ptr<CubeReader> frames);

}  // namespace centerburst::formats
