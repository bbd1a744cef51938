#include "datasets/array_file.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "core/overloaded.hpp"
#include "datasets/hdf5/compression.hpp"
#include "datasets/hdf5/library.hpp"

namespace centerburst {
namespace {

using hdf5::Id;

/// Without it, what a killed run leaves behind cannot pass for a result.
constexpr std::string_view hdf5_signature = "\x89HDF\r\n\x1a\n";

void set_signature(const PartialFile& partial, bool is_shown) {
  const std::string blank(hdf5_signature.size(), '\0');
  partial.file().write(0, is_shown ? hdf5_signature.data() : blank.data(),
                       std::ssize(hdf5_signature));
}

/// The partial file while the library has it open. The caller holds the Lock.
class OpenFile {
 public:
  enum class Mode { create, amend };

  OpenFile(std::filesystem::path path, Mode mode) : path_(std::move(path)) {
    // The partial file has its own lock, with which the library's would collide on NFS.
    const Id access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access, false, true);
    // HDF5 2 defaults to another format. This is that of 1.10, so every build writes the same.
    H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V110);
    // Large arrays start on a page, which tiles can then write without reading it first.
    H5Pset_alignment(access, mebibyte, 4 * kibibyte);
    file_ = Id(checked(mode == Mode::create
                           ? H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)
                           : H5Fopen(path_.c_str(), H5F_ACC_RDWR, access)));
    H5Pset_create_intermediate_group(links_, 1);
    H5Pset_char_encoding(links_, H5T_CSET_UTF8);
  }

  [[nodiscard]] hid_t root() const { return file_; }
  void close() {
    chunked_.clear();
    checked(H5Fclose(file_.release()));
  }

  /// Takes the dataset's space in the file without writing to it.
  Id reserve(const std::string& path, hid_t type, const Shape& shape, const Shape& chunk = {}) {
    const Id properties(H5Pcreate(H5P_DATASET_CREATE));
    if (chunk.empty()) {
      H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY);
    } else {
      H5Pset_chunk(properties, static_cast<int>(chunk.size()), hdf5::to_sizes(chunk).data());
      H5Pset_shuffle(properties);
      H5Pset_deflate(properties, hdf5::deflate_level);
    }
    if (H5Tis_variable_str(type) <= 0) H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER);
    return Id(checked(H5Dcreate2(file_, path.c_str(), type, hdf5::make_space(shape), links_,
                                 properties, H5P_DEFAULT)));
  }

  Id add_scale(const Scale& scale) {
    Id dataset = write_coordinates(scale);
    checked(H5DSset_scale(dataset, std::filesystem::path(scale.path).filename().c_str()));
    describe(dataset, scale.attributes);
    return dataset;
  }

  void attach(hid_t dataset, hid_t scale, unsigned axis) {
    checked(H5DSattach_scale(dataset, scale, axis));
  }

  void write_chunk(const std::string& path, const Shape& start, std::span<const std::byte> bytes) {
    Id& dataset = chunked_[path];
    if (!dataset.is_valid()) dataset = Id(checked(H5Dopen2(file_, path.c_str(), H5P_DEFAULT)));
    checked(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, hdf5::to_sizes(start).data(), bytes.size(),
                           bytes.data()));
  }

  /// netCDF-4 readers pass over a dataset whose compound type has no name in the file.
  void name_type(const Id& type) {
    checked(H5Tcommit2(file_, complex_type_path, type, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  }

  void add_group(const GroupLayout& layout) {
    const Id group(
        checked(H5Gcreate2(file_, layout.path.c_str(), links_, H5P_DEFAULT, H5P_DEFAULT)));
    describe(group, layout.attributes);
    for (const std::filesystem::path target : layout.links) {
      checked(
          H5Lcreate_soft(target.c_str(), group, target.filename().c_str(), links_, H5P_DEFAULT));
    }
  }

  void describe(hid_t object, const std::vector<Attribute>& attributes) {
    for (const Attribute& attribute : attributes) {
      if (H5Aexists(object, attribute.name.c_str()) > 0) continue;
      const auto write = [&](hid_t type, const Shape& shape, const void* values) {
        const Id id(checked(H5Acreate2(object, attribute.name.c_str(), type,
                                       hdf5::make_space(shape), H5P_DEFAULT, H5P_DEFAULT)));
        checked(H5Awrite(id, type, values));
      };
      if (const auto* number = std::get_if<Index>(&attribute.value)) {
        write(H5T_NATIVE_INT64, {}, number);
      } else if (const auto* real = std::get_if<double>(&attribute.value)) {
        write(H5T_NATIVE_DOUBLE, {}, real);
      } else if (const auto* reals = std::get_if<std::vector<double>>(&attribute.value)) {
        write(H5T_NATIVE_DOUBLE, {std::ssize(*reals)}, reals->data());
      } else if (const auto* text = std::get_if<std::string>(&attribute.value)) {
        write(hdf5::text_type(), {}, pointers_to({text, 1}).data());
      } else {
        const auto& texts = std::get<std::vector<std::string>>(attribute.value);
        write(hdf5::text_type(), {std::ssize(texts)}, pointers_to(texts).data());
      }
    }
  }

 private:
  static std::vector<const char*> pointers_to(std::span<const std::string> texts) {
    std::vector<const char*> pointers(texts.size());
    std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
    return pointers;
  }

  hid_t checked(hid_t status) const {  // NOLINT(modernize-use-nodiscard)
    if (status >= 0) return status;
    fail(ErrorKind::output, "cannot write {}: {}. Free some space, or write elsewhere.",
         path_.string(), hdf5::last_error());
  }

  Id write_coordinates(const Scale& scale) {
    Id dataset;
    const auto write = [&](Index first, hid_t type, const auto& values) {
      if (first == 0) dataset = reserve(scale.path, type, {scale.length});
      const Id space = hdf5::select_range(dataset, first, std::ssize(values));
      checked(H5Dwrite(dataset, type, hdf5::make_space({std::ssize(values)}), space, H5P_DEFAULT,
                       values.data()));
    };
    coordinates_of(scale).for_each_piece([&](Index first, const Coordinates::List& piece) {
      std::visit(
          Overloaded{[&](const std::vector<Index>& all) { write(first, H5T_NATIVE_INT64, all); },
                     [&](const std::vector<float>& all) { write(first, H5T_NATIVE_FLOAT, all); },
                     [&](const std::vector<double>& all) { write(first, H5T_NATIVE_DOUBLE, all); },
                     [&](const std::vector<std::string>& all) {
                       write(first, hdf5::text_type(), pointers_to(all));
                     }},
          piece);
    });
    return dataset;
  }

  std::filesystem::path path_;
  Id file_;
  std::map<std::string, Id> chunked_;
  Id links_{H5Pcreate(H5P_LINK_CREATE)};
};

Id element_type(const ArrayLayout& array) {
  const hid_t part = hdf5::native_type(array.type);
  if (!array.is_complex) return Id(H5Tcopy(part));
  Id pair(H5Tcreate(H5T_COMPOUND, array.element_bytes()));
  H5Tinsert(pair, "r", 0, part);
  H5Tinsert(pair, "i", bytes_of(array.type), part);
  return pair;
}

Shape shape_of(const ArrayLayout& array, const FileLayout& layout) {
  Shape shape;
  for (const Index axis : array.axes) shape.push_back(layout.scales[axis].length);
  return shape;
}

Index file_bytes(const FileLayout& layout) {
  double bytes = 64 * kibibyte;
  for (const Scale& scale : layout.scales)
    bytes += static_cast<double>(scale.length) * sizeof(double);
  for (const ArrayLayout& array : layout.arrays) {
    auto array_bytes = static_cast<double>(array.element_bytes());
    for (const Index length : shape_of(array, layout)) array_bytes *= static_cast<double>(length);
    if (array.chunk.empty()) bytes += array_bytes;
  }
  return static_cast<Index>(std::min(bytes, 0x1p62));
}

class OpenChunks final : public ChunkWriter {
 public:
  explicit OpenChunks(const PartialFile& partial) : file_(partial.path(), OpenFile::Mode::amend) {}

  void write(const ArrayLayout& array, const Box& box, const void* values) const override {
    std::vector<std::byte> chunk;
    for_each_repeat(array.chunk, box, [&](const Box& place) {
      chunk.assign(volume(place.extent) * array.element_bytes(), std::byte{});
      copy_overlap(box, values, place, chunk.data(), array.element_bytes());
      const std::vector<std::byte> packed = hdf5::shuffle_and_deflate(chunk, array.element_bytes());
      const hdf5::Lock lock;
      file_.write_chunk(array.path, place.start, packed);
    });
  }

  void close() override {
    const hdf5::Lock lock;
    file_.close();
  }

 private:
  mutable OpenFile file_;
};

/// For reading. A viewer may hold the file locked, and it is ours all the same.
Id open_without_locking(const std::filesystem::path& path) {
  const Id access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, false, true);
  return Id(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

}  // namespace

Coordinates coordinates_of(const Scale& scale) {
  if (!scale.listed.empty()) return scale.listed;
  return {scale.length, [&](Index first, Index count) -> Coordinates::List {
            std::vector<Index> indices(count);
            std::iota(indices.begin(), indices.end(), first);
            if (!scale.computed) return indices;
            std::vector<double> computed(count);
            std::ranges::transform(indices, computed.begin(), scale.computed);
            return computed;
          }};
}

std::vector<Index> lay_out_hdf5(const PartialFile& partial, const FileLayout& layout) {
  require_free_space(partial.path().parent_path(), file_bytes(layout),
                     std::filesystem::path(partial.path()).replace_extension());
  std::vector<Index> offsets;
  const hdf5::Lock lock;
  OpenFile file(partial.path(), OpenFile::Mode::create);
  file.describe(file.root(), layout.first_attributes);
  {
    std::vector<Id> scales;
    for (const Scale& scale : layout.scales) scales.push_back(file.add_scale(scale));
    for (const ArrayLayout& array : layout.arrays) {
      const Shape shape = shape_of(array, layout);
      const Id type = element_type(array);
      if (array.is_complex) file.name_type(type);
      const Id dataset = file.reserve(array.path, type, shape, array.chunk);
      for (unsigned axis = 0; axis < shape.size(); ++axis)
        file.attach(dataset, scales[array.axes[axis]], axis);
      file.describe(dataset, array.attributes);
      offsets.push_back(array.chunk.empty() ? static_cast<Index>(H5Dget_offset(dataset)) : -1);
    }
    for (const GroupLayout& group : layout.groups) file.add_group(group);
  }
  file.close();
  set_signature(partial, false);
  return offsets;
}

void publish_hdf5(PartialFile& partial, const std::vector<Attribute>& root_attributes) {
  set_signature(partial, true);
  {
    const hdf5::Lock lock;
    OpenFile file(partial.path(), OpenFile::Mode::amend);
    file.describe(file.root(), root_attributes);
    file.close();
  }
  partial.commit();
}

ArrayFile::ArrayFile(const std::filesystem::path& target, const FileLayout& layout)
    : partial_(target) {
  for (const Index offset : lay_out_hdf5(partial_, layout)) {
    const ArrayLayout& array = layout.arrays[arrays_.size()];
    arrays_.emplace_back(partial_.file(), offset, Box::whole(shape_of(array, layout)),
                         array.element_bytes());
  }
}

std::unique_ptr<ChunkWriter> open_chunk_writer(const PartialFile& partial) {
  const hdf5::Lock lock;
  set_signature(partial, true);
  auto writer = std::make_unique<OpenChunks>(partial);
  set_signature(partial, false);
  return writer;
}

std::optional<std::string> read_root_attribute(const std::filesystem::path& path,
                                               const char* name) {
  const hdf5::Lock lock;
  const Id file = open_without_locking(path);
  return file.is_valid() ? hdf5::read_text_attribute(file, name) : std::nullopt;
}

std::optional<Index> rank_of_dataset(const std::filesystem::path& path,
                                     const std::string& dataset) {
  const hdf5::Lock lock;
  const Id array(H5Dopen2(open_without_locking(path), dataset.c_str(), H5P_DEFAULT));
  return array.is_valid() ? std::optional(std::ssize(hdf5::shape_of(array))) : std::nullopt;
}

std::int32_t read_single_number(const std::filesystem::path& path, const std::string& dataset) {
  const hdf5::Lock lock;
  const Id array(H5Dopen2(open_without_locking(path), dataset.c_str(), H5P_DEFAULT));
  std::int32_t number = 0;
  if (H5Dread(array, H5T_NATIVE_INT32, hdf5::make_space({}), H5S_ALL, H5P_DEFAULT, &number) < 0)
    fail(ErrorKind::input, "cannot read {} in {}: {}.", dataset, path.string(), hdf5::last_error());
  return number;
}

bool is_remnant_with(const std::filesystem::path& path, std::string_view text) {
  // The first heap of strings has each after its length, in eight bytes.
  std::string entry(8, '\0');
  entry.front() = static_cast<char>(text.size());
  const std::string opening = read_opening(path, 8 * kibibyte);
  if (!opening.starts_with(hdf5_signature) || opening.find(entry.append(text)) == std::string::npos)
    return false;
  const hdf5::Lock lock;
  return !Id(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)).is_valid();
}

}  // namespace centerburst
