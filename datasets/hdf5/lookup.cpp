#include "datasets/hdf5/lookup.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <hdf5_hl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>

#include "datasets/formats/text.hpp"
#include "datasets/hdf5/conventions.hpp"

namespace centerburst::hdf5 {
namespace {

namespace fs = std::filesystem;

struct Candidate {
  std::string path;
  Shape shape;
};

struct Listing {
  /// The largest first.
  std::vector<Candidate> candidates;
  /// Broken links, and objects that are damaged or of a later HDF5.
  std::vector<std::string> unopened;
};

Listing list_file(hid_t file) {
  const auto consider = [](hid_t root, const char* name, const H5L_info_t* link, void* found) {
    Listing& listing = *static_cast<Listing*>(found);
    const std::string path = fmt::format("/{}", name);
    const Id object(H5Oopen(root, name, H5P_DEFAULT));
    if (!object.is_valid()) listing.unopened.push_back(path);
    // A soft link is a second name of something that is visited anyway.
    if (link->type != H5L_TYPE_SOFT && H5Iget_type(object) == H5I_DATASET && is_numeric(object) &&
        !shape_of(object).empty() && H5DSis_scale(object) <= 0 &&
        !is_matlab_clutter(object, path)) {
      listing.candidates.push_back({path, shape_of(object)});
    }
    return 0;
  };
  Listing listing;
  H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, consider, &listing);
  std::ranges::stable_sort(listing.candidates, std::greater(),
                           [](const Candidate& c) { return volume(c.shape); });
  return listing;
}

std::string offer_candidates(const std::vector<Candidate>& candidates, const CubeKeys& keys) {
  constexpr std::size_t most_listed = 20;
  if (candidates.empty()) return "It holds no array of integers or floats.";
  std::string text = fmt::format("Set {} to one of these:", keys.dataset);
  for (std::size_t i = 0; i < std::min(candidates.size(), most_listed); ++i) {
    text += fmt::format("\n  {} ({})", formats::printable(candidates[i].path),
                        to_string(candidates[i].shape));
  }
  if (candidates.size() > most_listed) {
    text += fmt::format("\n  and {} smaller ones", candidates.size() - most_listed);
  }
  return text;
}

void reject_broken_external_link(hid_t file, const fs::path& path, const std::string& name) {
  H5L_info_t link{};
  if (H5Lget_info(file, name.c_str(), &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_EXTERNAL)
    return;
  std::vector<char> value(link.u.val_size);
  const char* target_file = nullptr;
  const char* target = nullptr;
  if (H5Lget_val(file, name.c_str(), value.data(), value.size(), H5P_DEFAULT) < 0 ||
      H5Lunpack_elink_val(value.data(), value.size(), nullptr, &target_file, &target) < 0) {
    return;
  }
  fail(ErrorKind::input,
       "{} has a link to something missing at {}: there is no dataset {} in {}. Put that file "
       "beside it, or set HDF5_EXT_PREFIX to its folder. If its writer has crashed, run h5clear -s "
       "on it.",
       path.string(), name, target, target_file);
}

/// For an object that is in the file, such as a dataset in a format of a later HDF5.
void reject_unreadable(hid_t file, const fs::path& path, const std::string& name,
                       const CubeKeys& keys) {
  if (const Id object(H5Oopen(file, name.c_str(), H5P_DEFAULT)); object.is_valid()) return;
  const std::string cause = last_error();
  fail(ErrorKind::input,
       "cannot open {} in {} ({}). It is damaged, or needs a later HDF5 than this build's {}.{}: "
       "copy the file again, build with a later one, or set {} to another dataset.",
       formats::printable(name), path.string(), cause, H5_VERS_MAJOR, H5_VERS_MINOR, keys.dataset);
}

template <class T>
std::vector<T> read_numbers(hid_t scale, hid_t type, Index first, Index count) {
  std::vector<T> numbers(count);
  if (H5Dread(scale, type, make_space({count}), select_range(scale, first, count), H5P_DEFAULT,
              numbers.data()) < 0)
    numbers.clear();
  return numbers;
}

/// Empty if they cannot be read.
Coordinates::List read_some_coordinates(hid_t scale, const formats::Encoding& packing, Index first,
                                        Index count) {
  const Id type(H5Dget_type(scale));
  const H5T_class_t kind = H5Tget_class(type);
  if (kind != H5T_INTEGER && kind != H5T_FLOAT)
    return read_strings(scale, select_range(scale, first, count));
  if (!packing.changes_values() && kind == H5T_INTEGER)
    return read_numbers<Index>(scale, H5T_NATIVE_INT64, first, count);
  // Widened, 0.2 would no longer equal the 0.2 that users select by.
  if (!packing.changes_values() && H5Tget_size(type) <= sizeof(float))
    return read_numbers<float>(scale, H5T_NATIVE_FLOAT, first, count);
  std::vector<double> numbers = read_numbers<double>(scale, H5T_NATIVE_DOUBLE, first, count);
  for (double& number : numbers) number = packing.offset + packing.scale * number;
  return numbers;
}

Coordinates read_coordinates(hid_t file, const std::string& path, Id dataset, Index length) {
  const auto scale = std::make_shared<const Id>(std::move(dataset));
  // This is how netCDF marks a dimension that has a name but no values.
  const std::string note = read_text_attribute(*scale, "NAME").value_or("");
  if (note.starts_with("This is a netCDF dimension") || shape_of(*scale) != Shape{length})
    return {};

  const formats::Encoding packing = read_packing(file, path, *scale, path);
  const auto is_empty = [](const Coordinates::List& list) {
    return std::visit([](const auto& values) { return values.empty(); }, list);
  };
  if (is_empty(read_some_coordinates(*scale, packing, 0, 1))) return {};
  return {length, [=](Index first, Index count) {
            const Lock lock;
            Coordinates::List some = read_some_coordinates(*scale, packing, first, count);
            if (is_empty(some))
              fail(ErrorKind::input, "cannot read {} in {}. The file is damaged; copy it again.",
                   path, file_of(*scale).string());
            return some;
          }};
}

}  // namespace

File lock_for_reading(const fs::path& path) {
  File file(path, O_RDONLY, ErrorKind::input);
  if (heeds_file_locks() && flock(file.descriptor(), LOCK_SH | LOCK_NB) != 0 &&
      errno == EWOULDBLOCK) {
    fail(ErrorKind::input,
         "cannot open {}: another program is writing it. Close that program, copy the file, or set "
         "HDF5_USE_FILE_LOCKING=FALSE.",
         path.string());
  }
  return file;
}

Id open_input(const fs::path& path) {
  Id file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  if (file.is_valid()) return file;

  const std::string cause = last_error();
  // A writer in SWMR mode keeps its file sound at all times, also for when it crashes.
  file = Id(H5Fopen(path.c_str(), H5F_ACC_RDONLY | H5F_ACC_SWMR_READ, H5P_DEFAULT));
  if (file.is_valid() && cause.starts_with("file is already open for write")) return file;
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

bool was_left_open(hid_t file) {
  unsigned intent = 0;
  H5Fget_intent(file, &intent);
  return (intent & H5F_ACC_SWMR_READ) != 0;
}

std::vector<std::string> candidate_paths(hid_t file) {
  auto [candidates, paths] = list_file(file);
  for (const Candidate& candidate : candidates) paths.push_back(candidate.path);
  return paths;
}

std::string default_dataset(hid_t file, const fs::path& path, const CubeKeys& keys) {
  if (const auto signal = find_nexus_signal(file)) return *signal;
  const auto [candidates, unopened] = list_file(file);
  // What is missing may well be the cube, and the only candidate something else.
  if (!unopened.empty() && candidates.size() <= 1) return unopened.front();
  if (candidates.size() == 1) return candidates.front().path;
  fail(ErrorKind::input, "{} has {} datasets that could be meant. {}", path.string(),
       candidates.size(), offer_candidates(candidates, keys));
}

Id open_numeric_dataset(hid_t file, const fs::path& path, const std::string& name,
                        const CubeKeys& keys, std::vector<fs::path>& passed) {
  // Without its cache, the library reads just the wanted part of an unfiltered chunk.
  const Id access(H5Pcreate(H5P_DATASET_ACCESS));
  H5Pset_chunk_cache(access, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT);
  const auto note_file = [](const char* parent, const char* /*group*/, const char* /*child*/,
                            const char* /*object*/, unsigned* /*flags*/, hid_t /*access*/,
                            void* files) {
    static_cast<std::vector<fs::path>*>(files)->emplace_back(parent);
    return 0;
  };
  H5Pset_elink_cb(access, note_file, &passed);
  Id dataset(H5Dopen2(file, name.c_str(), access));
  // That is how h5py stores a mask of booleans.
  const auto is_enumerated = [&] { return H5Tget_class(Id(H5Dget_type(dataset))) == H5T_ENUM; };
  if (dataset.is_valid() && (is_numeric(dataset) || is_enumerated())) return dataset;
  if (!dataset.is_valid()) reject_broken_external_link(file, path, name);

  H5L_info_t link{};
  const bool exists = H5Lget_info(file, name.c_str(), &link, H5P_DEFAULT) >= 0;
  const bool is_link = exists && link.type != H5L_TYPE_HARD;
  if (exists && !is_link) reject_unreadable(file, path, name, keys);
  const char* problem = dataset.is_valid() ? "holds neither integers nor floats in"
                        : is_link          ? "has a link to something missing at"
                                           : "has no dataset";
  fail(ErrorKind::input, "{} {} {}. {}", path.string(), problem, name,
       offer_candidates(list_file(file).candidates, keys));
}

Axis read_axis(hid_t dataset, Index axis, hid_t file, const std::string& nexus_path) {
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
  if (scale.is_valid() && shape_of(scale).size() == 1) result.planned_length = shape_of(scale)[0];
  if (!scale.is_valid() && !nexus_path.empty()) {
    scale = Id(H5Dopen2(file, nexus_path.c_str(), H5P_DEFAULT));
    result.name = fs::path(nexus_path).filename();
  }
  if (!scale.is_valid()) return result;
  // The library searches the file for it.
  const std::string path = path_of(scale);
  if (result.name.empty()) result.name = fs::path(path).filename();
  for (const char* name : {"units", "calendar", "long_name", "standard_name"}) {
    if (const auto text = read_text_attribute(scale, name))
      result.attributes.push_back({name, formats::to_utf8(*text)});
  }
  result.coordinates = read_coordinates(file, path, std::move(scale), shape_of(dataset)[axis]);
  return result;
}

}  // namespace centerburst::hdf5
