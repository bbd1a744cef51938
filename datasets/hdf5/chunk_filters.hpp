#pragma once

// HDF5 undoes filters under its global lock. Doing it here lets every thread inflate.

#include <hdf5.h>

#include <cstdint>
#include <string>
#include <vector>

#include "datasets/cube.hpp"

namespace centerburst::hdf5 {

/// True for gzip, shuffle, the Fletcher-32 checksum and, in a build with liblzf, LZF.
bool can_undo(H5Z_filter_t filter);

/// From a dataset's creation properties, in the order in which the writer applied them.
std::vector<H5Z_filter_t> filters_of(hid_t properties);

/// Refuses a dataset with a filter that the library cannot undo, and names the package that has it.
/// The caller holds the Lock.
void require_filters(hid_t properties, const std::string& title);

struct ChunkFormat {
  /// In the order in which the writer applied them.
  std::vector<H5Z_filter_t> filters;
  Index element_bytes;
  Index chunk_bytes;
};

/// Turns the stored chunk in `scratch.current` into its elements. Bit i of `skipped` is set if the
/// writer left filter i out. False if the chunk is damaged.
[[nodiscard]] bool undo_filters(const ChunkFormat& format, std::uint32_t skipped,
                                ReadScratch& scratch);

}  // namespace centerburst::hdf5
