#pragma once

// The files from which a dataset takes its values. The caller holds the Lock.

#include <filesystem>
#include <set>

#include "datasets/formats/encoding.hpp"
#include "datasets/hdf5/library.hpp"

namespace centerburst::hdf5 {

struct Sources {
  /// The file that holds the dataset itself, then those to which it refers for its values.
  std::vector<std::filesystem::path> files;
  /// The chunk of a virtual dataset's source, if one is compressed or otherwise filtered.
  Shape filtered_chunk = {};
  formats::Gaps gaps = {};
  /// Attributes such as _FillValue that a source has and the dataset lacks.
  std::set<std::string> lost_attributes = {};
};

/// Refuses a dataset of which a source is missing, or needs a filter that is.
Sources sources_of(hid_t dataset);

}  // namespace centerburst::hdf5
