// Cubes in HDF5. The library serves one thread at a time, so the common layouts are read around
// it: data without filters by offset, and filtered chunks as they are stored.

#include "datasets/hdf5/reader.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <span>

#include "datasets/formats/samples.hpp"
#include "datasets/hdf5/attributes.hpp"
#include "datasets/hdf5/chunk_filters.hpp"
#include "datasets/hdf5/conventions.hpp"
#include "datasets/hdf5/lookup.hpp"
#include "datasets/hdf5/plain_chunks.hpp"
#include "datasets/hdf5/sources.hpp"
#include "datasets/raw_array.hpp"

namespace centerburst::hdf5 {
namespace {

using formats::swap_bytes;

constexpr Index small_chunk_bytes = 32 * kibibyte;
constexpr Index thin_chunk_length = 16;

/// The smallest of our types that holds every value of the stored one.
SampleType sample_type_for(hid_t stored) {
  using enum SampleType;
  const std::size_t bytes = H5Tget_size(stored);
  if (H5Tget_class(stored) == H5T_FLOAT) return bytes <= 4 ? float32 : float64;
  const bool is_signed = H5Tget_sign(stored) == H5T_SGN_2;
  if (bytes == 1) return is_signed ? int8 : uint8;
  if (bytes == 2) return is_signed ? int16 : uint16;
  if (bytes <= 4) return is_signed ? int32 : uint32;
  return is_signed ? int64 : uint64;
}

/// For an integer that leaves some bits of its bytes unused.
Saturation ends_of_narrow_integer(hid_t stored) {
  const auto bits = static_cast<int>(H5Tget_precision(stored));
  if (H5Tget_class(stored) != H5T_INTEGER || bits == 8 * bytes_of(sample_type_for(stored)))
    return {};
  if (H5Tget_sign(stored) != H5T_SGN_2) return {.high = std::ldexp(1, bits) - 1};
  return {-std::ldexp(1, bits - 1), std::ldexp(1, bits - 1) - 1};
}

/// The type of each part if `stored` is complex, that behind an enumeration, or else itself.
Id number_in(hid_t stored) {
  if (is_complex_class(stored) || H5Tget_class(stored) == H5T_ENUM) return Id(H5Tget_super(stored));
  return Id(complex_parts(stored) ? H5Tget_member_type(stored, 0) : H5Tcopy(stored));
}

/// `number`, or a pair of them in the manner of `stored` if that is complex.
Id type_like(hid_t stored, hid_t number) {
#if H5_VERSION_GE(2, 0, 0)
  if (is_complex_class(stored)) return Id(H5Tcomplex_create(number));
#endif
  const auto parts = complex_parts(stored);
  if (!parts) return Id(H5Tcopy(number));
  Id pair(H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(number)));
  H5Tinsert(pair, member_name(stored, parts->real).c_str(), 0, number);
  H5Tinsert(pair, member_name(stored, parts->imaginary).c_str(), H5Tget_size(number), number);
  return pair;
}

/// Fills `bytes`, which has the chunk's stored size.
herr_t read_stored_chunk(hid_t dataset, const hsize_t* corner, std::uint32_t& skipped,
                         std::vector<std::byte>& bytes) {
#if H5_VERSION_GE(2, 0, 0)
  std::size_t size = bytes.size();
  return H5Dread_chunk2(dataset, H5P_DEFAULT, corner, &skipped, bytes.data(), &size);
#else
  return H5Dread_chunk(dataset, H5P_DEFAULT, corner, &skipped, bytes.data());
#endif
}

class Reader final : public CubeReader {
 public:
  Reader(const std::filesystem::path& path, const std::optional<std::string>& name,
         const CubeKeys& keys)
      : kept_from_writers_(lock_for_reading(path)) {
    const Lock lock;
    file_ = open_input(path);
    info_.dataset = name ? *name : default_dataset(file_, path, keys);
    dataset_ = open_numeric_dataset(file_, path, info_.dataset, keys, linking_files_);
    title_ = fmt::format("{} in {}", info_.dataset, path.string());
    info_.shape = shape_of(dataset_);
    // A virtual dataset is empty if its sources are missing, which is the better thing to say.
    const Id properties(H5Dget_create_plist(dataset_));
    const bool is_virtual = H5Pget_layout(properties) == H5D_VIRTUAL;
    if (!is_virtual) formats::check_shape(info_.shape, title_, keys.dataset);
    const Sources sources = sources_of(dataset_);
    formats::check_shape(info_.shape, title_, keys.dataset);
    list_files(path, sources);
    gaps_ = sources.gaps;
    is_virtual_ = is_virtual;
    lost_attributes_ = sources.lost_attributes;

    const Id stored(H5Dget_type(dataset_));
    const bool is_complex = complex_parts(stored) || is_complex_class(stored);
    const Id number = number_in(stored);
    info_.format = {sample_type_for(number), is_complex};
    info_.saturation = ends_of_narrow_integer(number);
    const Id plain(H5Tcopy(native_type(info_.format.type)));
    memory_type_ = type_like(stored, plain);
    swapped_ = H5Tget_order(plain) != H5Tget_order(number);
    H5Tset_order(plain, H5Tget_order(number));
    const bool is_plain = H5Tequal(type_like(stored, plain), stored) > 0;

    info_.block = Shape(info_.shape.size(), 1);
    if (H5Pget_layout(properties) == H5D_CHUNKED) inspect_chunks(properties, is_plain);
    if (!sources.filtered_chunk.empty()) follow_chunks_of_source(sources.filtered_chunk);
    if (is_plain && H5Pget_layout(properties) == H5D_CONTIGUOUS &&
        H5Pget_external_count(properties) == 0 && H5Dget_storage_size(dataset_) > 0) {
      raw_file_.emplace(info_.files.front(), O_RDONLY, ErrorKind::input);
      contiguous_.emplace(*raw_file_, H5Dget_offset(dataset_), Box::whole(info_.shape),
                          info_.format.bytes());
      mapping_ = MappedFile::if_cached(*raw_file_, static_cast<Index>(H5Dget_offset(dataset_)),
                                       volume(info_.shape) * info_.format.bytes());
    } else if (is_plain && H5Pget_layout(properties) == H5D_CHUNKED && !info_.blocks_are_packed &&
               PlainChunks::can_locate(dataset_, chunk_, info_.format.bytes())) {
      raw_file_.emplace(info_.files.front(), O_RDONLY, ErrorKind::input);
      plain_chunks_.emplace(dataset_, *raw_file_, chunk_, info_.format.bytes());
      mapping_ = MappedFile::if_cached(*raw_file_, 0, plain_chunks_->file_bytes());
    }
  }

  [[nodiscard]] formats::Encoding encoding() const {
    const Lock lock;
    formats::Encoding encoding =
        read_encoding(file_, info_.dataset, dataset_, info_.format.type, title_);
    encoding.gaps = gaps_;
    return encoding;
  }

  [[nodiscard]] const CubeInfo& info() const override { return info_; }

  [[nodiscard]] Axis describe_axis(Index axis) const override {
    const Lock lock;
    if (!axes_.contains(axis))
      axes_[axis] = read_axis(dataset_, axis, file_, nexus_axes(file_, info_.dataset).at(axis));
    return axes_[axis];
  }

  [[nodiscard]] std::vector<Attribute> attributes() const override {
    const Lock lock;
    return read_metadata(file_, dataset_);
  }

  [[nodiscard]] Measurement measurement() const override {
    const Lock lock;
    Measurement measurement = describe_dialect(file_, dataset_);
    if (was_left_open(file_))
      measurement.doubts.emplace_back(
          "Its writer has crashed or is still at work, so the scan may be incomplete. If it is "
          "whole, clear the mark with h5clear -s.");

    if (!lost_attributes_.empty())
      measurement.doubts.push_back(fmt::format(
          "Its sources have {}, which HDF5 does not apply. Give the virtual dataset the same.",
          fmt::join(lost_attributes_, " and ")));
    return measurement;
  }

  [[nodiscard]] Index scratch_bytes() const override {
    return info_.blocks_are_packed ? 2 * volume(chunk_) * info_.format.bytes() : 0;
  }

  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    if (raw_file_) {
      if (contiguous_) read_box(*contiguous_, mapping(), scratch, box, target);
      if (plain_chunks_) read_box(*plain_chunks_, mapping(), scratch, box, target);
      if (swapped_) swap_bytes(target, volume(box.extent), info_.format);
    } else if (chunk_.empty()) {
      read_through_library(box, box, target);
    } else {
      // One by one even through the library, which takes kilobytes for each chunk in a selection.
      const Grid chunks(info_.shape, chunk_);
      chunks.for_each_touched(box, [&](Index number) {
        const Box chunk = chunks[number];
        if (format_) return read_chunk({chunk.start, chunk_}, box, target, scratch);
        read_through_library(intersect(chunk, box), box, target);
      });
    }
  }

  [[nodiscard]] const MappedFile* mapping() const override { return mapping_.get(); }

 private:
  void list_files(const std::filesystem::path& path, const Sources& sources) {
    info_.files = sources.files;
    // A file that is still being written would give zeros where its values are yet to come.
    for (const std::filesystem::path& source : sources.files) lock_for_reading(source);
    info_.files.push_back(path);
    std::ranges::copy(linking_files_, std::back_inserter(info_.files));
    for (const std::string& axis : nexus_axes(file_, info_.dataset)) {
      const Id coordinates(H5Dopen2(file_, axis.c_str(), H5P_DEFAULT));
      if (coordinates.is_valid()) info_.files.push_back(file_of(coordinates));
    }
  }

  void set_chunk(const Shape& chunk) {
    chunk_ = chunk;
    info_.block = Grid(info_.shape, chunk)[0].extent;
  }

  void inspect_chunks(hid_t properties, bool is_plain) {
    set_chunk(chunk_shape(properties));

    const ChunkFormat format{filters_of(properties), info_.format.bytes(),
                             volume(chunk_) * info_.format.bytes()};
    // A part of a small chunk, or of one that is thin along the last axis, takes the library longer
    // than the whole takes us.
    const bool is_thin = info_.block.back() < std::min(info_.shape.back(), thin_chunk_length);
    info_.blocks_are_packed =
        !format.filters.empty() || format.chunk_bytes < small_chunk_bytes || is_thin;
    unsigned unfiltered_edges = 0;
    H5Pget_chunk_opts(properties, &unfiltered_edges);
    if (info_.blocks_are_packed && is_plain && unfiltered_edges == 0 &&
        std::ranges::all_of(format.filters, can_undo)) {
      format_ = format;
    }
  }

  /// A virtual dataset usually stacks its sources, so their chunks tile its last axes.
  void follow_chunks_of_source(Shape chunk) {
    if (chunk.size() > info_.shape.size()) return;
    while (chunk.size() < info_.shape.size()) chunk = with_axis(chunk, 0, 1);
    set_chunk(chunk);
    info_.blocks_are_packed = true;
  }

  void read_chunk(const Box& chunk, const Box& box, std::byte* target, ReadScratch& scratch) const {
    std::uint32_t skipped = 0;
    {
      const Lock lock;
      const std::vector<hsize_t> corner = to_sizes(chunk.start);
      hsize_t stored_bytes = 0;
      if (H5Dget_chunk_storage_size(dataset_, corner.data(), &stored_bytes) < 0 ||
          stored_bytes == 0) {
        // Never written: the library knows the fill value.
        return read_through_library(intersect(chunk, box), box, target);
      }
      scratch.current.resize(stored_bytes);
      if (read_stored_chunk(dataset_, corner.data(), skipped, scratch.current) < 0) {
        fail_to_read(last_error());
      }
    }
    if (!undo_filters(*format_, skipped, scratch)) {
      fail_to_read(fmt::format("the chunk at [{}] is corrupt", fmt::join(chunk.start, ", ")));
    }
    if (swapped_) swap_bytes(scratch.current.data(), volume(chunk_), info_.format);
    copy_overlap(chunk, scratch.current.data(), box, target, format_->element_bytes);
  }

  /// Reads `part` into its place in `target`, which holds `box`.
  void read_through_library(const Box& part, const Box& box, std::byte* target) const {
    const Lock lock;
    const Id stored(H5Dget_space(dataset_));
    const Id memory = make_space(box.extent);
    const auto select = [&](H5S_seloper_t operation, Box some) {
      select_box(stored, operation, some);
      std::ranges::transform(some.start, box.start, some.start.begin(), std::minus());
      select_box(memory, operation, some);
    };
    select(H5S_SELECT_SET, part);
    // The library fails to read past the end of some sources of a virtual dataset.
    for (const Box& gap : is_virtual_ ? std::span(gaps_.boxes) : std::span<const Box>()) {
      if (const Box common = intersect(gap, part); volume(common.extent) > 0)
        select(H5S_SELECT_NOTB, common);
    }
    // Where nothing was written and no fill value is kept, the library leaves the target as it is.
    const Index width = info_.format.bytes();
    for_each_run(part, box, [&](const ContiguousRun& run) {
      std::memset(target + run.target * width, 0, run.length * width);
    });
    if (H5Dread(dataset_, memory_type_, memory, stored, H5P_DEFAULT, target) < 0) {
      fail_to_read(last_error());
    }
  }

  [[noreturn]] void fail_to_read(const std::string& cause) const {
    fail(ErrorKind::input, "cannot read {}: {}. The file is damaged; copy it again.", title_,
         cause);
  }

  File kept_from_writers_;
  /// The library adds to this whenever it follows a link for the dataset.
  std::vector<std::filesystem::path> linking_files_;
  Id file_;
  Id dataset_;
  Id memory_type_;
  std::string title_;
  CubeInfo info_{};
  /// Those that have been asked for. Reading one is slow, and holds the Lock.
  mutable std::map<Index, Axis> axes_;
  formats::Gaps gaps_;
  std::set<std::string> lost_attributes_;
  bool is_virtual_ = false;
  bool swapped_ = false;
  /// As stored, so it may reach past the cube.
  Shape chunk_;
  /// Set if chunks are unpacked here.
  std::optional<ChunkFormat> format_;
  /// Set if the samples are read by offset, as one of the next two.
  std::optional<File> raw_file_;
  std::optional<RawArray> contiguous_;
  std::optional<PlainChunks> plain_chunks_;
  std::unique_ptr<MappedFile> mapping_;
};

}  // namespace

bool is_hdf5(const std::filesystem::path& path) {
  const Lock lock;
#if H5_VERSION_GE(2, 0, 0)
  return H5Fis_accessible(path.c_str(), H5P_DEFAULT) > 0;
#else
  return H5Fis_hdf5(path.c_str()) > 0;
#endif
}

std::vector<std::string> list_candidates(const std::filesystem::path& path) {
  const File kept_from_writers = lock_for_reading(path);
  const Lock lock;
  const Id file = open_input(path);
  std::vector<std::string> paths = candidate_paths(file);
  if (const auto signal = find_nexus_signal(file)) {
    std::erase(paths, *signal);
    paths.insert(paths.begin(), *signal);
  }
  return paths;
}

std::unique_ptr<CubeReader> open_dataset(const std::filesystem::path& path,
                                         const std::optional<std::string>& dataset,
                                         const CubeKeys& keys) {
  auto reader = std::make_unique<Reader>(path, dataset, keys);
  formats::Encoding encoding = reader->encoding();
  return formats::decode_cube(std::move(reader), std::move(encoding));
}

}  // namespace centerburst::hdf5
