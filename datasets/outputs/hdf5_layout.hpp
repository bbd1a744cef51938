#pragma once

// The names and the attributes in an HDF5 output.

#include "datasets/outputs/contents.hpp"

namespace centerburst {

inline constexpr const char* program_name = "centerburst";
inline constexpr ByPart<std::string_view> part_paths{
    {"/spectra", "/flags", "/zpd", "/noise", "/phase", "/offsets", "/uncertainty", "/slips"}};

/// The one whose dataset has that name.
Part hdf5_part(std::string_view name);

FileLayout hdf5_layout(const OutputContents& contents);
std::vector<Attribute> hdf5_root_attributes(const OutputContents& contents,
                                            const Provenance& provenance);

}  // namespace centerburst
