#pragma once

// Finding things in an input file. The caller holds the Lock.

#include <filesystem>

#include "datasets/cube.hpp"
#include "datasets/hdf5/library.hpp"

namespace centerburst::hdf5 {

Id open_input(const std::filesystem::path& path, const CubeKeys& keys);

/// The path of the only numeric dataset that is not a dimension scale.
std::string only_candidate(hid_t file, const std::filesystem::path& path, const CubeKeys& keys);

/// Opens a numeric dataset, or lists those that there are.
Id open_numeric_dataset(hid_t file, const std::filesystem::path& path, const std::string& name,
                        const CubeKeys& keys);

struct Sources {
  /// The file that holds the dataset itself, then those to which it refers for its values.
  std::vector<std::filesystem::path> files;
  /// The chunk of a virtual dataset's source, if one is compressed or otherwise filtered.
  Shape filtered_chunk = {};
};

Sources sources_of(hid_t dataset);

/// From the axis's dimension scale and label.
Axis read_axis(hid_t dataset, Index axis);

}  // namespace centerburst::hdf5
