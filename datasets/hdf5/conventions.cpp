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
/// What netCDF leaves in the floats that were never written, unless _FillValue says otherwise.
constexpr double netcdf_float_fill = 9.9692099683868690e+36;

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

formats::Encoding read_encoding(hid_t dataset, const std::string& title) {
  formats::Encoding encoding{.offset = single_number(dataset, "add_offset", 0, title),
                             .scale = single_number(dataset, "scale_factor", 1, title),
                             .missing = read_number_attribute(dataset, "_FillValue")};
  double fill = 0;
  H5Pget_fill_value(Id(H5Dget_create_plist(dataset)), H5T_NATIVE_DOUBLE, &fill);
  if (encoding.missing.empty() && fill == netcdf_float_fill) encoding.missing.push_back(fill);
  for (const double missing : read_number_attribute(dataset, "missing_value")) {
    if (std::ranges::count(encoding.missing, missing) == 0) encoding.missing.push_back(missing);
  }
  if (formats::lower_case(read_text_attribute(dataset, "_Unsigned").value_or("")) == "true")
    encoding.bits = formats::Encoding::Bits::unsigned_integer;
  return encoding;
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
