#pragma once

// The HDF5 C library with owned identifiers and errors as exceptions.

#include <hdf5.h>

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/box.hpp"
#include "core/error.hpp"
#include "core/sample_type.hpp"

namespace centerburst::hdf5 {

/// Held around every call into the library, which may not be thread-safe. It also keeps the
/// library from printing its error stack.
class Lock {
 public:
  Lock();

 private:
  std::scoped_lock<std::recursive_mutex> lock_;
};

/// False if the user has turned locks off with the library's variable HDF5_USE_FILE_LOCKING.
bool heeds_file_locks();

/// Owns any kind of identifier. A negative one is a failed call.
class Id {
 public:
  explicit Id(hid_t id = H5I_INVALID_HID) : id_(id) {}
  Id(Id&& other) noexcept : id_(other.release()) {}
  Id& operator=(Id&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Id();

  operator hid_t() const { return id_; }
  [[nodiscard]] bool is_valid() const { return id_ >= 0; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

/// The library's own words for the root of the last failure.
std::string last_error();

/// Calls `get(buffer, size)` as the library's functions for names expect: for the length first.
template <class Get>
std::string get_name(const Get& get) {
  std::string name(std::max<ssize_t>(get(nullptr, 0), 0), '\0');
  get(name.data(), name.size() + 1);
  return name;
}

std::string path_of(hid_t object);
std::filesystem::path file_of(hid_t object);
hid_t native_type(SampleType type);
std::vector<hsize_t> to_sizes(const Shape& shape);
/// A scalar for an empty shape.
Id make_space(const Shape& shape);
/// A part of a dataset with one axis.
Id select_range(hid_t dataset, Index first, Index count);
void select_box(hid_t space, H5S_seloper_t operation, const Box& box);
Shape shape_of(hid_t dataset);
/// From the creation properties of a chunked dataset.
Shape chunk_shape(hid_t properties);
/// Whether it holds integers, floats or complex numbers of either.
bool is_numeric(hid_t dataset);

/// Whether it is of the class that HDF5 2 has for complex numbers.
bool is_complex_class(hid_t type);

/// The members of a compound that is a complex number, by the names in common use.
struct ComplexParts {
  unsigned real;
  unsigned imaginary;
};
std::optional<ComplexParts> complex_parts(hid_t type);
std::string member_name(hid_t type, unsigned member);
/// UTF-8 text of any length.
Id text_type();

/// The strings of an attribute, or of a selection of a dataset; none if it holds something else.
std::vector<std::string> read_strings(hid_t object, hid_t selection = H5S_ALL);
std::optional<std::string> read_text_attribute(hid_t object, const char* name);

}  // namespace centerburst::hdf5
