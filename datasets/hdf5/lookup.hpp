#pragma once

// Finding things in an input file. The caller holds the Lock.

#include <filesystem>

#include "datasets/cube.hpp"
#include "datasets/file.hpp"
#include "datasets/hdf5/library.hpp"

namespace centerburst::hdf5 {

/// Keeps writers out while the result lives, and refuses a file that one has open. Where the file
/// system has no locks, as on many shares, it does without.
File lock_for_reading(const std::filesystem::path& path);

Id open_input(const std::filesystem::path& path);
/// Whether a file that that has opened is still marked by a writer in SWMR mode.
bool was_left_open(hid_t file);

/// The paths of the numeric arrays that are not dimension scales, the largest first. An object that
/// does not open comes before them, since it could be the largest.
std::vector<std::string> candidate_paths(hid_t file);

/// The path of the NeXus signal, or else of the only candidate.
std::string default_dataset(hid_t file, const std::filesystem::path& path, const CubeKeys& keys);

/// Opens a numeric dataset, or lists those that there are. Adds the files through which links lead
/// to `passed`.
Id open_numeric_dataset(hid_t file, const std::filesystem::path& path, const std::string& name,
                        const CubeKeys& keys, std::vector<std::filesystem::path>& passed);

/// From the axis's dimension scale and label, or else from the dataset at `nexus_path` in `file`.
Axis read_axis(hid_t dataset, Index axis, hid_t file, const std::string& nexus_path);

}  // namespace centerburst::hdf5
