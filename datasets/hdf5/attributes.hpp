#pragma once

// The attributes of an input file. The caller holds the Lock.

#include "datasets/cube.hpp"
#include "datasets/hdf5/library.hpp"

namespace centerburst::hdf5 {

/// Empty if the attribute is absent, very large or of another kind.
std::vector<double> read_number_attribute(hid_t object, const char* name);
std::vector<std::string> read_text_list_attribute(hid_t object, const char* name);

/// Those of the dataset, then those of the root, as CubeReader::attributes() describes them.
std::vector<Attribute> read_metadata(hid_t file, hid_t dataset);

}  // namespace centerburst::hdf5
