#include "datasets/formats/frame_stack.hpp"

#include <fcntl.h>

#include <algorithm>
#include <numeric>

#include "datasets/formats/encoding.hpp"
#include "datasets/formats/raw_cube.hpp"
#include "datasets/formats/samples.hpp"
#include "datasets/formats/transpose.hpp"
#include "datasets/raw_array.hpp"

namespace centerburst::formats {
namespace {

/// Reading all of such a frame costs little more than getting to it.
constexpr Index small_frame_bytes = 32 * kibibyte;
/// Small frames are unpacked together, so that a tile finds many of them in one read.
constexpr Index frame_block_bytes = 256 * kibibyte;

Shape cube_shape_of(Shape counts, const Shape& frame) {
  for (const Index length : frame) counts.push_back(length);
  return counts;
}

/// Opens a file for each read, since a process may keep far fewer open than a camera writes.
class FrameCube final : public CubeReader {
 public:
  FrameCube(FrameStack stack, std::vector<std::string> files, const std::filesystem::path& named)
      : stack_(std::move(stack)), files_(std::move(files)) {
    const FrameFormat& frame = stack_.frame;
    info_.dataset = "/data";
    info_.shape = cube_shape_of(stack_.counts, frame.shape);
    info_.format = frame.format;
    info_.files = {files_.front()};
    if (named != files_.front()) info_.files.push_back(named);
    if (frame.has_packed_bits())
      info_.saturation.high = static_cast<double>((Index{1} << frame.bits) - 1);

    const bool is_small = frame.bytes() <= small_frame_bytes;
    info_.blocks_are_packed = is_small || stack_.band_rows > 0;
    info_.block = Shape(info_.shape.size(), 1);
    if (!info_.blocks_are_packed) return;
    Shape band = frame.shape;
    if (!is_small) band.front() = stack_.band_rows;
    info_.block = grow_cell(info_.shape, cube_shape_of(Shape(stack_.counts.size(), 1), band),
                            frame_block_bytes / frame.format.bytes());
  }

  [[nodiscard]] const CubeInfo& info() const override { return info_; }
  [[nodiscard]] Axis describe_axis(Index /*axis*/) const override { return {}; }
  [[nodiscard]] Measurement measurement() const override { return stack_.measurement; }
  [[nodiscard]] Index scratch_bytes() const override { return stack_.scratch_bytes; }

  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    const Index axes = std::ssize(stack_.counts);
    const Box frames{{box.start.begin(), box.start.begin() + axes},
                     {box.extent.begin(), box.extent.begin() + axes}};
    const Box part{{box.start.begin() + axes, box.start.end()},
                   {box.extent.begin() + axes, box.extent.end()}};
    const Index part_bytes = volume(part.extent) * info_.format.bytes();
    OpenFile open;
    for_each_run(Box::whole(stack_.counts), frames, [&](const ContiguousRun& run) {
      for (Index i = 0; i < run.length; ++i) {
        read_frame(stack_.frames[run.source + i], part, target + (run.target + i) * part_bytes,
                   open, scratch);
      }
    });
  }

 private:
  /// The one that held the last frame, and may hold the next.
  struct OpenFile {
    std::optional<File> file;
    std::uint32_t number = 0;
  };

  void read_frame(const StoredFrame& stored, const Box& part, std::byte* target, OpenFile& open,
                  ReadScratch& scratch) const {
    const std::string& name = files_[stored.file];
    const FrameFormat& frame = stack_.frame;
    if (stored.kind == StoredFrame::Kind::tiff_page)
      return read_tiff_page(name, stored.offset, frame, part, target, scratch);

    if (!open.file || open.number != stored.file) {
      open.file.emplace(name, O_RDONLY, ErrorKind::input);
      open.number = stored.file;
    }
    const Index width = frame.format.bytes();
    if (stored.kind == StoredFrame::Kind::rows) {
      RawArray(*open.file, stored.offset, Box::whole(frame.shape), width).read(part, target);
    } else {
      const auto turned = [](const Shape& shape) { return Shape{shape[1], shape[0]}; };
      const Index rows = part.extent[0];
      const Index columns = part.extent[1];
      scratch.current.resize(rows * columns * width);
      RawArray(*open.file, stored.offset, Box::whole(turned(frame.shape)), width)
          .read({turned(part.start), turned(part.extent)}, scratch.current.data());
      transpose({scratch.current.data(), rows}, {target, columns}, columns, rows, width);
    }
    if (stored.is_big_endian) swap_bytes(target, volume(part.extent), frame.format);
  }

  FrameStack stack_;
  std::vector<std::string> files_;
  CubeInfo info_{};
};

/// Whether the frames follow each other in one file, with nothing between them.
bool is_one_array(const FrameStack& stack) {
  const Index bytes = stack.frame.bytes();
  Index next = stack.frames.front().offset;
  return std::ranges::all_of(stack.frames, [&](const StoredFrame& frame) {
    return frame.kind == StoredFrame::Kind::rows &&
           frame.offset == std::exchange(next, next + bytes);
  });
}

std::unique_ptr<CubeReader> open_as_one_array(const FrameStack& stack, const std::string& file,
                                              const CubeKeys& keys) {
  RawLayout layout;
  layout.shape = cube_shape_of(stack.counts, stack.frame.shape);
  layout.format = stack.frame.format;
  layout.is_big_endian = stack.frames.front().is_big_endian;
  layout.stored_axes = layout.shape;
  std::iota(layout.stored_axes.begin(), layout.stored_axes.end(), 0);
  layout.data_files = {file};
  layout.offset = stack.frames.front().offset;
  layout.measurement = stack.measurement;
  return open_raw_cube(std::move(layout), keys);
}

}  // namespace

void remark(std::vector<std::string>& remarks, std::string_view sentence) {
  if (std::ranges::count(remarks, sentence) == 0) remarks.emplace_back(sentence);
}

std::string FrameFormat::text() const {
  return fmt::format("{} {}{}", to_string(shape), is_float16 ? "float16" : to_string(format),
                     has_packed_bits() ? fmt::format(" of {} bits", bits) : "");
}

std::unique_ptr<CubeReader> open_frame_stack(FrameStack stack, std::vector<std::string> files,
                                             const std::filesystem::path& named,
                                             const CubeKeys& keys) {
  check_shape(cube_shape_of(stack.counts, stack.frame.shape), named.string(), keys.path);
  if (!stack.counts.empty()) stack.measurement.frame_axis = std::ssize(stack.counts) - 1;
  const auto bits = stack.frame.is_float16 ? Encoding::Bits::float16 : Encoding::Bits::as_typed;
  if (named == files.front() && is_one_array(stack))
    return decode_cube(open_as_one_array(stack, files.front(), keys), {.bits = bits});
  return decode_cube(std::make_unique<FrameCube>(std::move(stack), std::move(files), named),
                     {.bits = bits});
}

}  // namespace centerburst::formats
