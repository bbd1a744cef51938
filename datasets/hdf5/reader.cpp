// Cubes in HDF5. The library serves one thread at a time, so the common layouts are read around
// it: contiguous data by offset, and filtered chunks as they are stored.

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/limits.hpp"
#include "datasets/hdf5/attributes.hpp"
#include "datasets/hdf5/chunk_filters.hpp"
#include "datasets/hdf5/lookup.hpp"
#include "datasets/raw_array.hpp"

namespace centerburst {
namespace hdf5 {
namespace {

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

/// `number`, or a pair of them with the member names of `stored` if that is complex.
Id type_like(hid_t stored, hid_t number) {
  const auto parts = complex_parts(stored);
  if (!parts) return Id(H5Tcopy(number));
  Id pair(H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(number)));
  H5Tinsert(pair, member_name(stored, parts->real).c_str(), 0, number);
  H5Tinsert(pair, member_name(stored, parts->imaginary).c_str(), H5Tget_size(number), number);
  return pair;
}

void swap_bytes(std::byte* samples, Index count, SampleFormat format) {
  count *= format.parts();
  visit_type(format.type, [&]<class T>(T) {
    for (Index i = 0; i < count; ++i)
      std::reverse(samples + i * size_of<T>, samples + (i + 1) * size_of<T>);
  });
}

class Reader final : public CubeReader {
 public:
  Reader(const std::filesystem::path& path, const std::optional<std::string>& name,
         const CubeKeys& keys) {
    const Lock lock;
    file_ = open_input(path, keys);
    info_.dataset = name ? *name : only_candidate(file_, path, keys);
    dataset_ = open_numeric_dataset(file_, path, info_.dataset, keys);
    title_ = fmt::format("{} in {}", info_.dataset, path.string());
    const Sources sources = sources_of(dataset_);
    info_.files = sources.files;
    info_.shape = shape_of(dataset_);
    check_shape(keys);

    const Id stored(H5Dget_type(dataset_));
    const bool is_complex = complex_parts(stored).has_value();
    const Id number(is_complex ? H5Tget_member_type(stored, 0) : H5Tcopy(stored));
    info_.format = {sample_type_for(number), is_complex};
    const Id plain(H5Tcopy(native_type(info_.format.type)));
    memory_type_ = type_like(stored, plain);
    swapped_ = H5Tget_order(plain) != H5Tget_order(number);
    H5Tset_order(plain, H5Tget_order(number));
    const bool is_plain = H5Tequal(type_like(stored, plain), stored) > 0;

    const Id properties(H5Dget_create_plist(dataset_));
    info_.block = Shape(info_.shape.size(), 1);
    if (H5Pget_layout(properties) == H5D_CHUNKED) inspect_chunks(properties, is_plain);
    if (!sources.filtered_chunk.empty()) follow_chunks_of_source(sources.filtered_chunk);
    if (is_plain && H5Pget_layout(properties) == H5D_CONTIGUOUS &&
        H5Pget_external_count(properties) == 0 && H5Dget_storage_size(dataset_) > 0) {
      raw_file_.emplace(info_.files.front(), O_RDONLY, ErrorKind::input);
      contiguous_.emplace(*raw_file_, H5Dget_offset(dataset_), Box::whole(info_.shape),
                          info_.format.bytes());
    }
    info_.files.push_back(path);
  }

  [[nodiscard]] const CubeInfo& info() const override { return info_; }

  [[nodiscard]] Axis describe_axis(Index axis) const override {
    const Lock lock;
    return read_axis(dataset_, axis);
  }

  [[nodiscard]] std::vector<Attribute> attributes() const override {
    const Lock lock;
    return read_metadata(file_, dataset_);
  }

  [[nodiscard]] Index scratch_bytes() const override {
    return info_.blocks_are_packed ? 2 * volume(chunk_) * info_.format.bytes() : 0;
  }

  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    if (contiguous_) {
      contiguous_->read(box, target);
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

 private:
  void check_shape(const CubeKeys& keys) const {
    if (info_.shape.empty() || std::ssize(info_.shape) > limits::rank) {
      fail(ErrorKind::input, "{} has {} axes, and 1 to {} are possible. Check {}.", title_,
           info_.shape.size(), limits::rank, keys.dataset);
    }
    double elements = 1;
    for (const Index length : info_.shape)
      elements *= static_cast<double>(static_cast<hsize_t>(length));
    if (elements == 0 || elements > 0x1p56) {
      fail(ErrorKind::input, "{} is {} ({}). Check {}.", title_,
           elements == 0 ? "empty" : "larger than any disk", to_string(info_.shape), keys.dataset);
    }
  }

  void set_chunk(const Shape& chunk) {
    chunk_ = chunk;
    info_.block = Grid(info_.shape, chunk)[0].extent;
  }

  void inspect_chunks(hid_t properties, bool is_plain) {
    set_chunk(chunk_shape(properties));

    ChunkFormat format{{}, info_.format.bytes(), volume(chunk_) * info_.format.bytes()};
    for (int i = 0; i < H5Pget_nfilters(properties); ++i) {
      std::array<char, 64> name{};
      const H5Z_filter_t filter = H5Pget_filter2(properties, i, nullptr, nullptr, nullptr,
                                                 name.size() - 1, name.data(), nullptr);
      if (!can_undo(filter) && H5Zfilter_avail(filter) <= 0) {
        fail(ErrorKind::input,
             "{} is compressed with the filter '{}' (number {}), which is not "
             "installed. Install its HDF5 plugin and set HDF5_PLUGIN_PATH, or save the cube with "
             "gzip.",
             title_, name.data(), filter);
      }
      format.filters.push_back(filter);
    }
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
      if (H5Dread_chunk(dataset_, H5P_DEFAULT, corner.data(), &skipped, scratch.current.data()) <
          0) {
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
    const auto select = [&](hid_t space, const Shape& start) {
      H5Sselect_hyperslab(space, H5S_SELECT_SET, to_sizes(start).data(), nullptr,
                          to_sizes(part.extent).data(), nullptr);
    };
    Shape within = part.start;
    std::ranges::transform(within, box.start, within.begin(), std::minus());
    const Id stored(H5Dget_space(dataset_));
    const Id memory = make_space(box.extent);
    select(stored, part.start);
    select(memory, within);
    // Where nothing was written and no fill value is kept, the library leaves the target as it is.
    const Index width = info_.format.bytes();
    for_each_run(part, box, [&](const Run& run) {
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

  Id file_;
  Id dataset_;
  Id memory_type_;
  std::string title_;
  CubeInfo info_{};
  bool swapped_ = false;
  /// As stored, so it may reach past the cube.
  Shape chunk_;
  /// Set if chunks are unpacked here.
  std::optional<ChunkFormat> format_;
  std::optional<File> raw_file_;
  std::optional<RawArray> contiguous_;
};

}  // namespace
}  // namespace hdf5

std::unique_ptr<CubeReader> open_cube(const std::filesystem::path& path,
                                      const std::optional<std::string>& dataset,
                                      const CubeKeys& keys) {
  return std::make_unique<hdf5::Reader>(path, dataset, keys);
}

}  // namespace centerburst
