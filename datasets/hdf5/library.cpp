#include "datasets/hdf5/library.hpp"

#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "core/names.hpp"

namespace centerburst::hdf5 {
namespace {

std::recursive_mutex& library_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

/// The library's locks fail on many shares, so we take our own. Only its variable also reaches the
/// files that it opens for links and virtual datasets. It reads that once, and the process gets the
/// user's word back, for its children and for any other copy of the library.
bool start_library() {
  constexpr const char* variable = "HDF5_USE_FILE_LOCKING";
  const char* given = std::getenv(variable);
  const std::optional<std::string> earlier = given != nullptr ? std::optional(given) : std::nullopt;
  heeds_file_locks();
  setenv(variable, "FALSE", 1);
  // The library's exit handler crashes on a file that it could not close, as on a full disk.
  H5dont_atexit();
  // Any call about files starts the part that reads the variable.
  H5Fget_obj_count(static_cast<hid_t>(H5F_OBJ_ALL), H5F_OBJ_FILE);
  return (earlier ? setenv(variable, earlier->c_str(), 1) : unsetenv(variable)) == 0;
}

bool is_number(H5T_class_t kind) { return kind == H5T_INTEGER || kind == H5T_FLOAT; }

}  // namespace

bool heeds_file_locks() {
  static const bool heeds = [] {
    const char* given = std::getenv("HDF5_USE_FILE_LOCKING");
    const std::string value = canonical_name(given != nullptr ? given : "");
    return value != "false" && value != "0";
  }();
  return heeds;
}

Lock::Lock() : lock_(library_mutex()) {
  [[maybe_unused]] static const bool is_started = start_library();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Id::~Id() {
  if (!is_valid()) return;
  const Lock lock;
  H5Idec_ref(id_);
}

std::string last_error() {
  std::string innermost = "unknown cause";
  const auto keep = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
    *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &innermost);
  // A failed system call comes with a dump of its arguments, of which one part is for people.
  const std::string marker = "error message = '";
  const std::size_t start = innermost.find(marker);
  if (start == std::string::npos) return innermost;
  innermost.erase(0, start + marker.size());
  return innermost.substr(0, innermost.find('\''));
}

std::string path_of(hid_t object) {
  return get_name([&](char* name, std::size_t size) { return H5Iget_name(object, name, size); });
}

std::filesystem::path file_of(hid_t object) {
  return get_name([&](char* name, std::size_t size) { return H5Fget_name(object, name, size); });
}

hid_t native_type(SampleType type) {
  const std::array types{H5T_NATIVE_UINT8,  H5T_NATIVE_INT8,  H5T_NATIVE_UINT16, H5T_NATIVE_INT16,
                         H5T_NATIVE_UINT32, H5T_NATIVE_INT32, H5T_NATIVE_UINT64, H5T_NATIVE_INT64,
                         H5T_NATIVE_FLOAT,  H5T_NATIVE_DOUBLE};
  return types.at(static_cast<std::size_t>(type));
}

std::vector<hsize_t> to_sizes(const Shape& shape) { return {shape.begin(), shape.end()}; }

Id make_space(const Shape& shape) {
  return Id(H5Screate_simple(static_cast<int>(shape.size()), to_sizes(shape).data(), nullptr));
}

Id select_range(hid_t dataset, Index first, Index count) {
  Id space(H5Dget_space(dataset));
  select_box(space, H5S_SELECT_SET, {{first}, {count}});
  return space;
}

void select_box(hid_t space, H5S_seloper_t operation, const Box& box) {
  H5Sselect_hyperslab(space, operation, to_sizes(box.start).data(), nullptr,
                      to_sizes(box.extent).data(), nullptr);
}

Shape shape_of(hid_t dataset) {
  const Id space(H5Dget_space(dataset));
  std::vector<hsize_t> sizes(std::max(H5Sget_simple_extent_ndims(space), 0));
  H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
  return {sizes.begin(), sizes.end()};
}

Shape chunk_shape(hid_t properties) {
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = H5Pget_chunk(properties, H5S_MAX_RANK, sizes.data());
  return {sizes.begin(), sizes.begin() + std::max(rank, 0)};
}

bool is_numeric(hid_t dataset) {
  const Id type(H5Dget_type(dataset));
  return is_number(H5Tget_class(type)) || complex_parts(type) || is_complex_class(type);
}

bool is_complex_class([[maybe_unused]] hid_t type) {
#if H5_VERSION_GE(2, 0, 0)
  return H5Tget_class(type) == H5T_COMPLEX;
#else
  return false;
#endif
}

std::string member_name(hid_t type, unsigned member) {
  const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, member),
                                                      H5free_memory);
  return name.get();
}

std::optional<ComplexParts> complex_parts(hid_t type) {
  if (H5Tget_class(type) != H5T_COMPOUND || H5Tget_nmembers(type) != 2 ||
      !is_number(H5Tget_member_class(type, 0)) ||
      H5Tequal(Id(H5Tget_member_type(type, 0)), Id(H5Tget_member_type(type, 1))) <= 0) {
    return std::nullopt;
  }
  for (const unsigned real : {0U, 1U}) {
    const std::string names =
        canonical_name(member_name(type, real) + " " + member_name(type, 1 - real));
    if (names == "r i" || names == "re im" || names == "real imag" || names == "real imaginary")
      return ComplexParts{real, 1 - real};
  }
  return std::nullopt;
}

Id text_type() {
  Id type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

std::vector<std::string> read_strings(hid_t object, hid_t selection) {
  const bool is_attribute = H5Iget_type(object) == H5I_ATTR;
  const Id type(is_attribute ? H5Aget_type(object) : H5Dget_type(object));
  if (H5Tget_class(type) != H5T_STRING) return {};
  const auto count =
      static_cast<std::size_t>(is_attribute ? H5Sget_simple_extent_npoints(Id(H5Aget_space(object)))
                                            : H5Sget_select_npoints(selection));
  const auto read = [&](void* target) {
    return (is_attribute ? H5Aread(object, type, target)
                         : H5Dread(object, type, make_space({static_cast<Index>(count)}), selection,
                                   H5P_DEFAULT, target)) >= 0;
  };

  std::vector<std::string> strings;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    if (!read(pointers.data())) return {};
    for (char* text : pointers) {
      strings.emplace_back(text != nullptr ? text : "");
      H5free_memory(text);
    }
  } else {
    const std::size_t width = H5Tget_size(type);
    std::vector<char> letters(count * width);
    if (!read(letters.data())) return {};
    for (std::size_t i = 0; i < count; ++i) {
      strings.emplace_back(&letters[i * width], strnlen(&letters[i * width], width));
    }
  }
  return strings;
}

std::optional<std::string> read_text_attribute(hid_t object, const char* name) {
  const Id attribute(H5Aopen(object, name, H5P_DEFAULT));
  if (!attribute.is_valid()) return std::nullopt;
  const std::vector<std::string> strings = read_strings(attribute);
  return strings.size() == 1 ? std::optional(strings.front()) : std::nullopt;
}

}  // namespace centerburst::hdf5
