#pragma once

// What NeXus, netCDF and MATLAB mean by their attributes. The caller holds the Lock.

#include "datasets/formats/encoding.hpp"
#include "datasets/hdf5/library.hpp"

namespace centerburst::hdf5 {

/// The path of the dataset to which NeXus attributes lead, if they lead to just one.
std::optional<std::string> find_nexus_signal(hid_t file);

/// The paths that the NXdata group around `dataset` names for its axes; empty for an axis without.
std::vector<std::string> nexus_axes(hid_t file, const std::string& dataset);

/// The scale and offset that netCDF or NeXus give the dataset, which has that path in the file.
formats::Encoding read_packing(hid_t file, const std::string& path, hid_t dataset,
                               const std::string& title);
/// That, and netCDF's marks for missing values. Its numbers are stored as `type`.
formats::Encoding read_encoding(hid_t file, const std::string& path, hid_t dataset, SampleType type,
                                const std::string& title);

/// Those of its attributes that change what its numbers mean.
std::vector<std::string> encoding_attributes(hid_t dataset);

/// MATLAB stores text, truth values, scalars and the insides of cells as arrays of numbers too.
bool is_matlab_clutter(hid_t dataset, std::string_view path);

/// The kind of HDF5 file, and what its users should know.
Measurement describe_dialect(hid_t file, hid_t dataset);

}  // namespace centerburst::hdf5
