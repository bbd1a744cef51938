#include "datasets/hdf5/lookup.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <array>
#include <climits>

#include "datasets/file.hpp"

namespace centerburst::hdf5 {
namespace {

namespace fs = std::filesystem;

struct Candidate {
  std::string path;
  Shape shape;
};

std::vector<Candidate> find_candidates(hid_t file) {
  std::vector<Candidate> candidates;
  const auto consider = [](hid_t root, const char* name, const H5L_info_t* link, void* found) {
    // A soft link is a second name of something that is visited anyway.
    if (link->type == H5L_TYPE_SOFT) return 0;
    const Id dataset(H5Dopen2(root, name, H5P_DEFAULT));
    if (dataset.is_valid() && is_numeric(dataset) && !shape_of(dataset).empty() &&
        H5DSis_scale(dataset) <= 0) {
      static_cast<std::vector<Candidate>*>(found)->push_back(
          {fmt::format("/{}", name), shape_of(dataset)});
    }
    return 0;
  };
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, consider, &candidates);
  return candidates;
}

std::string list_candidates(std::vector<Candidate> candidates, const CubeKeys& keys) {
  constexpr std::size_t most_listed = 20;
  if (candidates.empty()) return "It holds no array of integers or floats.";
  std::ranges::stable_sort(candidates, std::greater(),
                           [](const Candidate& c) { return volume(c.shape); });
  std::string text = fmt::format("Set {} to one of these:", keys.dataset);
  for (std::size_t i = 0; i < std::min(candidates.size(), most_listed); ++i) {
    text += fmt::format("\n  {} ({})", candidates[i].path, to_string(candidates[i].shape));
  }
  if (candidates.size() > most_listed) {
    text += fmt::format("\n  and {} smaller ones", candidates.size() - most_listed);
  }
  return text;
}

/// The library would fill the place of a missing source with zeros, and say nothing.
void add_virtual_source(hid_t properties, std::size_t mapping, Sources& sources) {
  const fs::path holder = sources.files.front();
  const fs::path name = get_name([&](char* text, std::size_t size) {
    return H5Pget_virtual_filename(properties, mapping, text, size);
  });
  const std::string dataset = get_name([&](char* text, std::size_t size) {
    return H5Pget_virtual_dsetname(properties, mapping, text, size);
  });
  // A pattern stands for as many sources as there are.
  if ((name.string() + dataset).find("%b") != std::string::npos) return;
  const fs::path folder = holder.parent_path();
  for (const fs::path& place :
       {name == "." ? holder : folder / name, folder / name.filename(), name}) {
    const Id source(H5Fopen(place.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    const Id values(H5Dopen2(source, dataset.c_str(), H5P_DEFAULT));
    if (!values.is_valid()) continue;
    const Id storage(H5Dget_create_plist(values));
    if (H5Pget_nfilters(storage) > 0) sources.filtered_chunk = chunk_shape(storage);
    sources.files.push_back(place);
    return;
  }
  fail(ErrorKind::input,
       "{} takes values from {} in {}, which cannot be opened. Put that file beside it.",
       holder.string(), dataset, name.string());
}

template <class T>
Axis::Coordinates read_numbers(hid_t scale, hid_t type, Index length) {
  std::vector<T> numbers(length);
  if (H5Dread(scale, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers.data()) < 0) return {};
  return numbers;
}

Axis::Coordinates read_coordinates(hid_t scale, Index length) {
  // This is how netCDF marks a dimension that has a name but no values.
  const std::string note = read_text_attribute(scale, "NAME").value_or("");
  if (note.starts_with("This is a netCDF dimension") || shape_of(scale) != Shape{length}) return {};
  switch (H5Tget_class(Id(H5Dget_type(scale)))) {
    case H5T_INTEGER:
      return read_numbers<Index>(scale, H5T_NATIVE_INT64, length);
    case H5T_FLOAT:
      // Widened, 0.2 would no longer equal the 0.2 that users select by.
      if (H5Tget_size(Id(H5Dget_type(scale))) <= sizeof(float))
        return read_numbers<float>(scale, H5T_NATIVE_FLOAT, length);
      return read_numbers<double>(scale, H5T_NATIVE_DOUBLE, length);
    default:
      std::vector<std::string> labels = read_strings(scale);
      return labels.empty() ? Axis::Coordinates() : std::move(labels);
  }
}

}  // namespace

Id open_input(const fs::path& path, const CubeKeys& keys) {
  std::error_code unreachable;
  if (fs::exists(path, unreachable) && !fs::is_regular_file(path)) {
    fail(ErrorKind::input, "{} is a folder or a device. Set {} to a file.", path.string(),
         keys.path);
  }
  const File readable(path, O_RDONLY, ErrorKind::input);
  Id file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (file.is_valid()) return file;

  const std::string cause = last_error();
  if (H5Fis_hdf5(path.c_str()) == 0) {
    fail(ErrorKind::input, "{} is {}. Set {} to an HDF5 file.", path.string(),
         fs::is_empty(path) ? "empty" : "not an HDF5 file", keys.path);
  }
  if (cause.starts_with("truncated file")) {
    fail(ErrorKind::input,
         "{} is truncated: it ends after {} bytes. Copy it again, or wait until "
         "it is written.",
         path.string(), fs::file_size(path));
  }
  fail(ErrorKind::input,
       "cannot open {} ({}). It is damaged or another program is writing it: "
       "close that program, or copy the file again.",
       path.string(), cause);
}

std::string only_candidate(hid_t file, const fs::path& path, const CubeKeys& keys) {
  const std::vector<Candidate> candidates = find_candidates(file);
  if (candidates.size() == 1) return candidates.front().path;
  fail(ErrorKind::input, "{} has {} datasets that could be meant. {}", path.string(),
       candidates.size(), list_candidates(candidates, keys));
}

Id open_numeric_dataset(hid_t file, const fs::path& path, const std::string& name,
                        const CubeKeys& keys) {
  // Without its cache, the library reads just the wanted part of an unfiltered chunk.
  const Id access(H5Pcreate(H5P_DATASET_ACCESS));
  H5Pset_chunk_cache(access, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT);
  Id dataset(H5Dopen2(file, name.c_str(), access));
  if (dataset.is_valid() && is_numeric(dataset)) return dataset;

  H5L_info_t link{};
  const bool is_link =
      H5Lget_info(file, name.c_str(), &link, H5P_DEFAULT) >= 0 && link.type != H5L_TYPE_HARD;
  const char* problem = dataset.is_valid() ? "holds neither integers nor floats in"
                        : is_link          ? "has a link to something missing at"
                                           : "has no dataset";
  fail(ErrorKind::input, "{} {} {}. {}", path.string(), problem, name,
       list_candidates(find_candidates(file), keys));
}

Sources sources_of(hid_t dataset) {
  const fs::path holder =
      get_name([&](char* name, std::size_t size) { return H5Fget_name(dataset, name, size); });
  Sources sources{{holder}};
  const Id properties(H5Dget_create_plist(dataset));
  for (int i = 0; i < H5Pget_external_count(properties); ++i) {
    std::array<char, PATH_MAX + 1> name{};
    H5Pget_external(properties, i, PATH_MAX, name.data(), nullptr, nullptr);
    sources.files.emplace_back(name.data());
  }
  std::size_t mappings = 0;
  if (H5Pget_layout(properties) == H5D_VIRTUAL) H5Pget_virtual_count(properties, &mappings);
  for (std::size_t i = 0; i < mappings; ++i) add_virtual_source(properties, i, sources);
  return sources;
}

Axis read_axis(hid_t dataset, Index axis) {
  const auto number = static_cast<unsigned>(axis);
  Id scale;
  const auto take_first = [](hid_t /*dataset*/, unsigned /*axis*/, hid_t attached, void* taken) {
    H5Iinc_ref(attached);
    *static_cast<Id*>(taken) = Id(attached);
    return 1;
  };
  H5DSiterate_scales(dataset, number, nullptr, take_first, &scale);

  Axis result;
  result.name = get_name(
      [&](char* label, std::size_t size) { return H5DSget_label(dataset, number, label, size); });
  if (!scale.is_valid()) return result;
  if (result.name.empty()) result.name = fs::path(path_of(scale)).filename();
  result.coordinates = read_coordinates(scale, shape_of(dataset)[axis]);
  for (const char* name : {"units", "calendar", "long_name", "standard_name"}) {
    if (const auto text = read_text_attribute(scale, name))
      result.attributes.push_back({name, *text});
  }
  return result;
}

}  // namespace centerburst::hdf5
