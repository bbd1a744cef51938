#include "datasets/hdf5/conventions.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/formats/text.hpp"
#include "datasets/hdf5/attributes.hpp"

namespace centerburst::hdf5 {
namespace {

namespace fs = std::filesystem;

/// Attributes named `default` can lead in a circle.
constexpr int most_defaults = 8;

Id open_object(hid_t file, const fs::path& path) {
  return Id(H5Oopen(file, path.c_str(), H5P_DEFAULT));
}

std::vector<std::string> member_names(hid_t group) {
  std::vector<std::string> names;
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* all) {
    static_cast<std::vector<std::string>*>(all)->emplace_back(name);
    return 0;
  };
  H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names);
  return names;
}

/// Older files mark the dataset itself, with signal = 1.
bool is_marked_as_signal(hid_t object) {
  return read_text_attribute(object, "signal") == "1" ||
         read_number_attribute(object, "signal") == std::vector{1.0};
}

void collect_signals(hid_t file, const fs::path& path, int depth, std::vector<std::string>& found) {
  const Id group = open_object(file, path);
  if (depth > most_defaults || H5Iget_type(group) != H5I_GROUP) return;
  if (const auto next = read_text_attribute(group, "default"))
    return collect_signals(file, path / *next, depth + 1, found);
  const auto kind = read_text_attribute(group, "NX_class");
  const auto signal = read_text_attribute(group, "signal");
  if (signal && (depth > 0 || kind == "NXdata")) return found.push_back(path / *signal);

  for (const std::string& name : member_names(group)) {
    const Id member = open_object(file, path / name);
    const auto member_kind = read_text_attribute(member, "NX_class");
    if (kind == "NXdata") {
      if (is_marked_as_signal(member)) found.push_back(path / name);
    } else if (member_kind == "NXdata" || (member_kind == "NXentry" && depth == 0)) {
      collect_signals(file, path / name, depth + 1, found);
    }
  }
}

double single_number(hid_t dataset, const char* name, double fallback, const std::string& title) {
  if (H5Aexists(dataset, name) <= 0) return fallback;
  const std::vector<double> numbers = read_number_attribute(dataset, name);
  if (numbers.size() == 1 && std::isfinite(numbers[0])) return numbers[0];
  fail(ErrorKind::input, "the attribute {} of {} is not one finite number. Correct or remove it.",
       name, title);
}

/// A field of an NXdata group that has one number, once or repeated.
std::optional<double> nexus_number(hid_t group, const std::string& name, const std::string& title) {
  if (H5Lexists(group, name.c_str(), H5P_DEFAULT) <= 0) return std::nullopt;
  constexpr Index most_repeats = mebibyte;
  const Id field(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
  const Index count = field.is_valid() ? H5Sget_simple_extent_npoints(Id(H5Dget_space(field))) : 0;
  std::vector<double> numbers(count <= most_repeats ? count : 0);
  if (!numbers.empty() &&
      H5Dread(field, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers.data()) >= 0 &&
      std::isfinite(numbers[0]) && std::ranges::count(numbers, numbers[0]) == count)
    return numbers[0];
  fail(ErrorKind::input,
       "the NeXus field {}, which scales {}, is not one finite number. Correct it, or take it out "
       "and give it to dark or flat_field.",
       name, title);
}

/// NeXus adds the offset first.
void add_nexus_scaling(hid_t file, const fs::path& path, const std::string& title,
                       formats::Encoding& encoding) {
  const Id group = open_object(file, path.parent_path());
  if (read_text_attribute(group, "NX_class") != "NXdata") return;
  const std::string name = path.filename();
  const bool is_signal =
      read_text_attribute(group, "signal") == name || is_marked_as_signal(open_object(file, path));
  const auto number = [&](const std::string& field, double fallback) {
    const auto own = nexus_number(group, name + "_" + field, title);
    if (own || !is_signal) return own.value_or(fallback);
    // Older files have one for the signal alone, without its name.
    const bool is_axis =
        std::ranges::count(nexus_axes(file, path), (path.parent_path() / field).string()) > 0;
    return is_axis ? fallback : nexus_number(group, field, title).value_or(fallback);
  };
  const double factor = number("scaling_factor", 1);
  const double offset = number("offset", 0);
  encoding.was_misread |= factor != 1 || offset != 0;
  encoding.offset = (encoding.offset + offset) * factor;
  encoding.scale *= factor;
}

/// What netCDF leaves where nothing was written, unless _FillValue says otherwise. It advises
/// readers to assume none for bytes, and the maximum of a type is more likely saturation.
std::optional<double> netcdf_default_fill(SampleType type) {
  constexpr double of_floats = 9.9692099683868690e+36;
  using enum SampleType;
  if (type == float32 || type == float64) return of_floats;
  if (type == int16 || type == int32 || type == int64) return saturation_of(type).low + 1;
  return std::nullopt;
}

bool is_netcdf_variable(hid_t file, hid_t dataset, double default_fill) {
  double fill = 0;
  H5Pget_fill_value(Id(H5Dget_create_plist(dataset)), H5T_NATIVE_DOUBLE, &fill);
  return fill == default_fill || H5Aexists(file, "_NCProperties") > 0 ||
         H5Aexists(dataset, "_Netcdf4Coordinates") > 0 || H5Aexists(dataset, "_Netcdf4Dimid") > 0;
}

formats::Encoding read_netcdf_packing(hid_t dataset, const std::string& title) {
  return {.offset = single_number(dataset, "add_offset", 0, title),
          .scale = single_number(dataset, "scale_factor", 1, title)};
}

void add_valid_range(hid_t dataset, SampleType type, formats::Encoding& encoding) {
  const auto read = [&](const char* name, std::size_t count, std::size_t position, bool is_lower) {
    const std::vector<double> numbers = read_number_attribute(dataset, name);
    if (numbers.size() != count || std::isnan(numbers[position])) return;
    double limit = numbers[position];
    // The limits of packed integers are packed too, unless they are floats.
    const bool is_float =
        H5Tget_class(Id(H5Aget_type(Id(H5Aopen(dataset, name, H5P_DEFAULT))))) == H5T_FLOAT;
    if (is_float && encoding.changes_values() && encoding.scale != 0 &&
        std::isfinite(saturation_of(type).high)) {
      limit = std::round((limit - encoding.offset) / encoding.scale);
      is_lower = is_lower == (encoding.scale > 0);
    }
    (is_lower ? encoding.least_valid : encoding.most_valid) = limit;
  };
  read("valid_min", 1, 0, true);
  read("valid_max", 1, 0, false);
  read("valid_range", 2, 0, true);
  read("valid_range", 2, 1, false);
}

}  // namespace

std::optional<std::string> find_nexus_signal(hid_t file) {
  std::vector<std::string> signals;
  collect_signals(file, "/", 0, signals);
  return signals.size() == 1 ? std::optional(signals.front()) : std::nullopt;
}

std::vector<std::string> nexus_axes(hid_t file, const std::string& dataset) {
  const fs::path group = (fs::path("/") / dataset).parent_path();
  const Id values = open_object(file, dataset);
  const Id holder = open_object(file, group);
  std::vector<std::string> paths(shape_of(values).size());
  if (read_text_attribute(holder, "NX_class") != "NXdata") return paths;

  std::vector<std::string> lists = read_text_list_attribute(holder, "axes");
  if (lists.empty()) lists = read_text_list_attribute(values, "axes");
  std::vector<std::string_view> names;
  // Older files have all the names in one text.
  for (const std::string& list : lists)
    std::ranges::copy(formats::split(list, ":,"), std::back_inserter(names));
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string name(names[i]);
    const auto indices = read_number_attribute(holder, (name + "_indices").c_str());
    const bool is_placed = indices.size() == 1 && indices[0] >= 0 && indices[0] < H5S_MAX_RANK;
    const std::size_t axis = is_placed ? static_cast<std::size_t>(indices[0]) : i;
    if (name != "." && axis < paths.size() && (is_placed || names.size() == paths.size()))
      paths[axis] = group / name;
  }
  return paths;
}

formats::Encoding read_packing(hid_t file, const std::string& path, hid_t dataset,
                               const std::string& title) {
  formats::Encoding encoding = read_netcdf_packing(dataset, title);
  add_nexus_scaling(file, fs::path("/") / path, title, encoding);
  return encoding;
}

formats::Encoding read_encoding(hid_t file, const std::string& path, hid_t dataset, SampleType type,
                                const std::string& title) {
  formats::Encoding encoding = read_netcdf_packing(dataset, title);
  encoding.missing = read_number_attribute(dataset, "_FillValue");
  if (formats::lower_case(read_text_attribute(dataset, "_Unsigned").value_or("")) == "true") {
    encoding.bits = formats::Encoding::Bits::unsigned_integer;
  } else if (const auto fill = netcdf_default_fill(type);
             fill && encoding.missing.empty() && is_netcdf_variable(file, dataset, *fill)) {
    encoding.missing.push_back(*fill);
    encoding.was_misread = std::isfinite(saturation_of(type).high);
  }
  for (const double missing : read_number_attribute(dataset, "missing_value")) {
    if (std::ranges::count(encoding.missing, missing) == 0) encoding.missing.push_back(missing);
  }
  add_valid_range(dataset, type, encoding);
  add_nexus_scaling(file, fs::path("/") / path, title, encoding);
  return encoding;
}

std::vector<std::string> encoding_attributes(hid_t dataset) {
  std::vector<std::string> names;
  for (const char* name : {"scale_factor", "add_offset", "_FillValue", "missing_value", "valid_min",
                           "valid_max", "valid_range", "_Unsigned"}) {
    if (H5Aexists(dataset, name) > 0) names.emplace_back(name);
  }
  return names;
}

bool is_matlab_clutter(hid_t dataset, std::string_view path) {
  const auto kind = read_text_attribute(dataset, "MATLAB_class");
  return path.starts_with("/#refs#/") || path.starts_with("/#subsystem#/") ||
         (kind && (kind == "char" || kind == "logical" || volume(shape_of(dataset)) == 1 ||
                   H5Aexists(dataset, "MATLAB_empty") > 0 ||
                   H5Aexists(dataset, "MATLAB_object_decode") > 0));
}

Measurement describe_dialect(hid_t file, hid_t dataset) {
  Measurement measurement;
  if (H5Aexists(dataset, "MATLAB_class") > 0) {
    Shape shape = shape_of(dataset);
    std::ranges::reverse(shape);
    measurement.format = "HDF5 (MATLAB 7.3)";
    measurement.notes.push_back(fmt::format(
        "MATLAB stores the axes reversed, and they stay so: what it shows as {} is {} here.",
        to_string(shape), to_string(shape_of(dataset))));
  } else {
    measurement.format = H5Aexists(file, "_NCProperties") > 0 ? "HDF5 (netCDF-4)"
                         : find_nexus_signal(file)            ? "HDF5 (NeXus)"
                                                              : "HDF5";
  }
  return measurement;
}

}  // namespace centerburst::hdf5
