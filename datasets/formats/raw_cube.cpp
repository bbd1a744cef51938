#include "datasets/formats/raw_cube.hpp"

#include <fcntl.h>

#include <algorithm>

#include "datasets/formats/input_file.hpp"
#include "datasets/formats/samples.hpp"
#include "datasets/formats/transpose.hpp"
#include "datasets/raw_array.hpp"

namespace centerburst::formats {
namespace {

/// Small enough to stay in cache between being read and being reordered.
constexpr Index piece_bytes = 512 * kibibyte;
/// At this length a read costs less than its copy.
constexpr Index long_run_bytes = 8 * kibibyte;
/// A mosaic can have more tiles than a process may keep open.
constexpr std::size_t most_open_files = 32;

class RawCube final : public CubeReader {
 public:
  explicit RawCube(RawLayout layout)
      : layout_(std::move(layout)),
        tiles_(layout_.shape, layout_.tile),
        info_{layout_.dataset, layout_.shape,     layout_.format, Shape(layout_.shape.size(), 1),
              false,           layout_.data_files} {
    if (!is_in_order()) info_.block = long_run();
    std::ranges::copy(layout_.header_files, std::back_inserter(info_.files));
    for (std::size_t i = 0; i < std::min(layout_.data_files.size(), most_open_files); ++i)
      open_files_.push_back(open(i));
    if (layout_.data_files.size() == 1) {
      mapping_ = MappedFile::if_cached(open_files_.front(), layout_.offset,
                                       volume(layout_.tile) * info_.format.bytes());
    }
  }

  [[nodiscard]] const CubeInfo& info() const override { return info_; }
  [[nodiscard]] Axis describe_axis(Index axis) const override {
    return layout_.axes.empty() ? Axis{} : layout_.axes[axis];
  }
  [[nodiscard]] std::vector<Attribute> attributes() const override { return layout_.attributes; }
  [[nodiscard]] Measurement measurement() const override { return layout_.measurement; }
  [[nodiscard]] Index scratch_bytes() const override {
    return is_in_order() ? 0 : std::min(piece_bytes, volume(layout_.tile) * info_.format.bytes());
  }

  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    tiles_.for_each_touched(box, [&](Index number) {
      const auto read_tile = [&](const File& file) {
        const Box tile = tiles_[number];
        const RawArray array(file, layout_.offset, as_stored(tile), info_.format.bytes());
        if (is_in_order()) return read_box(array, mapping(), scratch, box, target);
        read_reordered(array, intersect(tile, box), box, target, scratch);
      };
      number < std::ssize(open_files_) ? read_tile(open_files_[number]) : read_tile(open(number));
    });
    if (layout_.is_big_endian) swap_bytes(target, volume(box.extent), info_.format);
  }

  [[nodiscard]] const MappedFile* mapping() const override { return mapping_.get(); }

 private:
  [[nodiscard]] File open(std::size_t tile) const {
    return {layout_.data_files[tile], O_RDONLY, ErrorKind::input};
  }

  [[nodiscard]] bool is_in_order() const { return std::ranges::is_sorted(layout_.stored_axes); }

  [[nodiscard]] Box as_stored(const Box& box) const {
    Box stored;
    for (const Index axis : layout_.stored_axes) {
      stored.start.push_back(box.start[axis]);
      stored.extent.push_back(box.extent[axis]);
    }
    return stored;
  }

  /// The smallest box of the cube that is one long run in a file. Tiles made of these read quickly.
  [[nodiscard]] Shape long_run() const {
    const Shape stored = as_stored(Box::whole(layout_.tile)).extent;
    const Shape run =
        grow_cell(stored, Shape(stored.size(), 1), long_run_bytes / layout_.format.bytes());
    Shape box = run;
    for (std::size_t i = 0; i < run.size(); ++i) box[layout_.stored_axes[i]] = run[i];
    return box;
  }

  /// Reads `part` into its place in `target`, which holds `box`.
  void read_reordered(const RawArray& array, const Box& part, const Box& box, std::byte* target,
                      ReadScratch& scratch) const {
    std::vector<std::byte>& buffer = scratch.current;
    const Index width = info_.format.bytes();
    const Box stored = as_stored(part);
    const Shape single(stored.extent.size(), 1);
    const Grid pieces(stored.extent, grow_cell(stored.extent, single, piece_bytes / width));
    buffer.resize(volume(pieces.cell()) * width);
    for (Index number = 0; number < pieces.size(); ++number) {
      Box piece = pieces[number];
      std::ranges::transform(piece.start, stored.start, piece.start.begin(), std::plus<>());
      read_box(array, mapping(), scratch, piece, buffer.data());
      place(piece, buffer.data(), box, target);
    }
  }

  /// `piece` is a box of the stored array, and `box` one of the cube.
  void place(const Box& piece, const std::byte* samples, const Box& box, std::byte* target) const {
    Box rows = piece;
    Shape strides = piece.extent;
    for (Index i = std::ssize(strides) - 1, stride = 1; i >= 0; stride *= piece.extent[i--]) {
      const Index axis = layout_.stored_axes[i];
      rows.start[axis] = piece.start[i];
      rows.extent[axis] = piece.extent[i];
      strides[axis] = stride;
    }
    // The cube's last axis and the file's span the matrices that are transposed.
    const Index stored_last = layout_.stored_axes.back();
    const Index length = std::exchange(rows.extent.back(), 1);
    const Index count = std::exchange(rows.extent[stored_last], 1);
    const Index target_stride =
        volume(Shape(box.extent.begin() + stored_last + 1, box.extent.end()));
    const Index width = info_.format.bytes();
    for_each_point(rows, [&](const Shape& point) {
      Index first = 0;
      for (std::size_t axis = 0; axis < point.size(); ++axis)
        first += (point[axis] - rows.start[axis]) * strides[axis];
      transpose({samples + first * width, strides.back()},
                {target + box.offset_of(point) * width, target_stride}, length, count, width);
    });
  }

  RawLayout layout_;
  Grid tiles_;
  CubeInfo info_;
  std::vector<File> open_files_;
  std::unique_ptr<MappedFile> mapping_;
};

}  // namespace

std::unique_ptr<CubeReader> open_raw_cube(RawLayout layout, const CubeKeys& keys) {
  check_shape(layout.shape, layout.data_files.front().string(), keys.path);
  if (layout.tile.empty()) layout.tile = layout.shape;
  const Index bytes = volume(layout.tile) * layout.format.bytes();
  for (const std::filesystem::path& path : layout.data_files) {
    const InputFile file(path);
    if (bytes > file.size() - layout.offset) {
      file.reject(
          "is truncated, or its header is wrong: {} of {} take {} bytes from byte {} on, and it "
          "ends after {}. Copy it again, or wait until it is written.",
          to_string(layout.tile), to_string(layout.format), bytes, layout.offset, file.size());
    }
  }
  return std::make_unique<RawCube>(std::move(layout));
}

}  // namespace centerburst::formats
