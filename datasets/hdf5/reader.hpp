#pragma once

#include "datasets/cube.hpp"

namespace centerburst::hdf5 {

bool is_hdf5(const std::filesystem::path& path);

/// The datasets that could be cubes: the one that NeXus attributes name, then the others by size.
std::vector<std::string> list_candidates(const std::filesystem::path& path);

std::unique_ptr<CubeReader> open_dataset(const std::filesystem::path& path,
                                         const std::optional<std::string>& dataset,
                                         const CubeKeys& keys);

}  // namespace centerburst::hdf5
