#include "datasets/hdf5/attributes.hpp"

#include <algorithm>
#include <array>

#include "datasets/formats/metadata.hpp"

namespace centerburst::hdf5 {
namespace {

using formats::Metadata;

/// Such an attribute says how values are stored, or names other objects in its file. Beside other
/// values in another file it would mislead.
bool is_structural(std::string_view name) {
  static constexpr std::array names{
      // HDF5's dimension scales and images
      "CLASS", "NAME", "REFERENCE_LIST", "INTERLACE_MODE",
      // netCDF
      "scale_factor", "add_offset", "missing_value", "valid_min", "valid_max", "valid_range",
      "actual_range", "coordinates", "grid_mapping", "ancillary_variables", "Conventions",
      // NeXus
      "NX_class", "default", "signal", "axes", "target", "interpretation"};
  static constexpr std::array prefixes{"_", "DIMENSION_", "IMAGE_", "MATLAB_"};
  return std::ranges::count(names, name) > 0 ||
         std::ranges::any_of(prefixes, [&](const char* start) { return name.starts_with(start); });
}

Id open_small_attribute(hid_t object, const char* name) {
  Id attribute(H5Aopen(object, name, H5P_DEFAULT));
  const bool is_small =
      attribute.is_valid() && H5Aget_storage_size(attribute) <= Metadata::most_value_bytes;
  return is_small ? std::move(attribute) : Id();
}

template <class T>
std::vector<T> read_attribute_as(const Id& attribute, hid_t type) {
  // The library would drop the imaginary parts.
  if (is_complex_class(Id(H5Aget_type(attribute)))) return {};
  std::vector<T> numbers(
      std::max<hssize_t>(H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))), 0));
  if (numbers.empty() || H5Aread(attribute, type, numbers.data()) < 0) return {};
  return numbers;
}

/// netCDF stores even a single value as a list, so a list of one counts as that one.
void add_attribute(hid_t object, const char* name, Metadata& metadata) {
  const Id attribute = open_small_attribute(object, name);
  if (!attribute.is_valid()) return;
  const H5T_class_t kind = H5Tget_class(Id(H5Aget_type(attribute)));
  if (kind == H5T_STRING) {
    const std::vector<std::string> texts = read_strings(attribute);
    return metadata.add(texts.size() == 1 ? Attribute{name, texts[0]} : Attribute{name, texts});
  }
  const auto numbers = read_attribute_as<double>(attribute, H5T_NATIVE_DOUBLE);
  if (numbers.size() != 1) return metadata.add({name, numbers});
  const auto whole = read_attribute_as<Index>(attribute, H5T_NATIVE_INT64);
  const bool is_whole = kind != H5T_FLOAT && !whole.empty() && numbers[0] < 0x1p63;
  metadata.add(is_whole ? Attribute{name, whole[0]} : Attribute{name, numbers[0]});
}

}  // namespace

std::vector<double> read_number_attribute(hid_t object, const char* name) {
  return read_attribute_as<double>(open_small_attribute(object, name), H5T_NATIVE_DOUBLE);
}

std::vector<std::string> read_text_list_attribute(hid_t object, const char* name) {
  const Id attribute = open_small_attribute(object, name);
  return attribute.is_valid() ? read_strings(attribute) : std::vector<std::string>();
}

std::vector<Attribute> read_metadata(hid_t file, hid_t dataset) {
  const auto add = [](hid_t object, const char* name, const H5A_info_t* /*info*/, void* metadata) {
    if (!is_structural(name)) add_attribute(object, name, *static_cast<Metadata*>(metadata));
    return 0;
  };
  Metadata metadata;
  const Id root(H5Gopen2(file, "/", H5P_DEFAULT));
  for (const hid_t object : {dataset, hid_t{root}})
    H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &metadata);
  return metadata.all();
}

}  // namespace centerburst::hdf5
