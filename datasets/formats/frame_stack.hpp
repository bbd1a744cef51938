#pragma once

// Where a camera's frames lie in its files. They are found once, and then read in any order.

#include <cstdint>
#include <string>
#include <vector>

#include "datasets/cube.hpp"
#include "datasets/formats/input_file.hpp"

namespace centerburst::formats {

/// What all frames of a cube have in common.
struct FrameFormat {
  /// Rows and columns, or a line camera's pixels.
  Shape shape;
  /// As it is read, with packed bits spread over whole numbers.
  SampleFormat format;
  /// Of a stored sample.
  Index bits;
  /// Then `format` is that of the bits.
  bool is_float16 = false;

  bool operator==(const FrameFormat&) const = default;

  [[nodiscard]] Index bytes() const { return volume(shape) * format.bytes(); }
  [[nodiscard]] bool has_packed_bits() const { return bits != 8 * format.bytes(); }
  /// Such as "480 x 640 uint16".
  [[nodiscard]] std::string text() const;
};

struct StoredFrame {
  enum class Kind : std::uint8_t { rows, columns, tiff_page };

  /// Of the samples, or of the directory of a page that libtiff has to decode.
  Index offset;
  Kind kind;
  bool is_big_endian = false;
  /// Among the files of the cube.
  std::uint32_t file = 0;
};

struct FrameStack {
  FrameFormat frame;
  std::vector<StoredFrame> frames;
  /// The cube's axes before the frame's: none for a single image, and several for a hyperstack.
  Shape counts;
  /// The rows that have to be decoded together, or 0 if any sample can be read alone.
  Index band_rows = 0;
  /// What decoding takes of memory.
  Index scratch_bytes = 0;
  Measurement measurement;
};

/// Adds to a stack's notes or doubts, once however many frames give cause.
void remark(std::vector<std::string>& remarks, std::string_view sentence);

/// Whether a file is the whole cube, or shares it with others.
enum class FileShare { whole, part };

FrameStack index_tiff(const InputFile& file, FileShare share);
/// Fills `target` with a box of the page whose directory is at `offset`.
void read_tiff_page(const std::string& name, Index offset, const FrameFormat& frame, const Box& box,
                    std::byte* target, ReadScratch& scratch);

FrameStack index_npy_frame(const InputFile& file, const CubeKeys& keys);

/// `stack` says where the frames are in `files`, for all of which `named` stands.
std::unique_ptr<CubeReader> open_frame_stack(FrameStack stack, std::vector<std::string> files,
                                             const std::filesystem::path& named,
                                             const CubeKeys& keys);

}  // namespace centerburst::formats
