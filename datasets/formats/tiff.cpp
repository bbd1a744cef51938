// TIFF and BigTIFF: one walk over the pages with libtiff finds the frames, and checks them.

#include <algorithm>
#include <array>

#include "datasets/formats/formats.hpp"
#include "datasets/formats/frame_stack.hpp"
#include "datasets/formats/tiff_description.hpp"

#ifdef CENTERBURST_HAVE_TIFF
#include "datasets/formats/tiff_file.hpp"
#endif

namespace centerburst::formats {

#ifdef CENTERBURST_HAVE_TIFF

namespace {

/// Of a frame or a piece of one, so that sizes in bytes cannot overflow.
constexpr double most_page_samples = 0x1p40;
/// More than the tags and the thumbnail that may follow a single image.
constexpr Index most_trailing_bytes = 256 * kibibyte;

class TiffIndexer {
 public:
  explicit TiffIndexer(const InputFile& input) : input_(input), file_(input.path()) {
    stack_.measurement.format = "TIFF";
  }

  FrameStack index(FileShare share) && {
    do {
      ++page_;
      if (TIFFReadDirectory(file_.get()) == 0)
        file_.reject_as_damaged(fmt::format("its page {} cannot be read", page_));
      if ((file_.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) &
           (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
        add_page();
      } else {
        remark(stack_.measurement.notes, "Thumbnails and masks are left out.");
      }
    } while (TIFFLastDirectory(file_.get()) == 0);
    if (stack_.frames.empty())
      input_.reject("has only thumbnails among its pages. Export the frames as plain TIFF.");
    follow_description(share);
    return std::move(stack_);
  }

 private:
  [[nodiscard]] Index short_tag(std::uint32_t number) const {
    return file_.tag<std::uint16_t>(number);
  }

  /// For messages. Pages count from 1, as in ImageJ.
  [[nodiscard]] std::string where() const {
    return page_ > 1 ? fmt::format(" on page {}", page_) : "";
  }

  void add_page() {
    require_grey();
    const FrameFormat frame = frame_format();
    const std::string_view text = file_.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
    if (stack_.frames.empty()) {
      stack_.frame = frame;
      description_ = parse_stack_description(text, frame.shape);
    } else if (frame != stack_.frame) {
      input_.reject(
          "has a frame of {}{}, after frames of {}. All need the same size and type: save the "
          "stack without that page.",
          frame.text(), where(), stack_.frame.text());
    } else if (text.find(R"("truncated": true)") != std::string_view::npos) {
      input_.reject("has a further stack{}. Save each stack in a file of its own.", where());
    }
    check_compression();
    if (short_tag(TIFFTAG_ORIENTATION) != ORIENTATION_TOPLEFT)
      remark(stack_.measurement.notes,
             "Frames are read as stored, whatever their orientation tag.");
    stack_.frames.push_back(locate_samples());
  }

  void require_grey() {
    const auto kind = file_.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    const Index channels = short_tag(TIFFTAG_SAMPLESPERPIXEL);
    if (kind == PHOTOMETRIC_MINISWHITE) {
      remark(stack_.measurement.doubts,
             "The TIFF says that 0 is white. Its numbers are read as stored: check that they rise "
             "with the light.");
    } else if (kind != PHOTOMETRIC_MINISBLACK) {
      input_.reject(
          "is a colour image{} ({}). Save the detector's readings as grey values; for tifffile, "
          "that is photometric='minisblack'.",
          where(),
          kind == PHOTOMETRIC_PALETTE ? "with a palette"
          : kind == PHOTOMETRIC_CFA   ? "a colour filter's mosaic"
          : kind != PHOTOMETRIC_RGB   ? fmt::format("of the photometric kind {}", kind)
          : channels > 3              ? "RGBA"
                                      : "RGB");
    }
    if (channels != 1) {
      input_.reject(
          "has {} channels{}, as an image with colour or transparency does. Save one grey value "
          "for each pixel.",
          channels, where());
    }
    if (file_.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1)
      input_.reject("holds a volume in one page. Save each frame as a page.");
  }

  [[nodiscard]] FrameFormat frame_format() const {
    using enum SampleType;
    const Shape shape{file_.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                      file_.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH)};
    require_sane(shape);
    const Index bits = short_tag(TIFFTAG_BITSPERSAMPLE);
    const Index kind = short_tag(TIFFTAG_SAMPLEFORMAT);
    if ((kind == SAMPLEFORMAT_UINT || kind == SAMPLEFORMAT_VOID) && bits >= 8 && bits <= 32)
      return {shape, {bits == 8 ? uint8 : bits <= 16 ? uint16 : uint32}, bits};
    if (kind == SAMPLEFORMAT_INT && (bits == 8 || bits == 16 || bits == 32))
      return {shape, {bits == 8 ? int8 : bits == 16 ? int16 : int32}, bits};
    if ((kind == SAMPLEFORMAT_UINT || kind == SAMPLEFORMAT_INT) && bits == 64)
      return {shape, {kind == SAMPLEFORMAT_INT ? int64 : uint64}, bits};
    if (kind == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32 || bits == 64))
      return {shape, {bits == 16 ? uint16 : bits == 32 ? float32 : float64}, bits, bits == 16};
    input_.reject(
        "has {}samples of {} bits{}. Save them as integers of 8, 16 or 32 bits, or as floats.",
        kind >= SAMPLEFORMAT_COMPLEXINT ? "complex "
        : kind == SAMPLEFORMAT_INT      ? "signed "
        : kind == SAMPLEFORMAT_IEEEFP   ? "floating-point "
                                        : "",
        bits, where());
  }

  void require_sane(const Shape& shape) const {
    const double samples = static_cast<double>(shape[0]) * static_cast<double>(shape[1]);
    if (samples < 1 || samples > most_page_samples)
      file_.reject_as_damaged(fmt::format("page {} gives a size of {}", page_, to_string(shape)));
  }

  void check_compression() {
    const auto method = file_.tag<std::uint16_t>(TIFFTAG_COMPRESSION);
    if (TIFFIsCODECConfigured(method) == 0) {
      input_.reject(
          "has the compression {}{}, which this libtiff cannot undo. Save it with LZW, deflate or "
          "none.",
          method, where());
    }
    if (method == COMPRESSION_JPEG || method == COMPRESSION_OJPEG) {
      remark(stack_.measurement.doubts,
             "The frames are compressed with JPEG, which alters the fringes. Save them with LZW, "
             "deflate or no compression.");
    }
  }

  /// A page of plain rows is later read by its offset, which is far quicker than through libtiff.
  StoredFrame locate_samples() {
    TIFF* const tiff = file_.get();
    const FrameFormat& frame = stack_.frame;
    const TiffPieces pieces(file_, frame.shape);
    require_sane(pieces.shape);
    const bool is_compressed = short_tag(TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
    bool is_plain = !is_compressed && !pieces.are_tiles && !frame.has_packed_bits() &&
                    short_tag(TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB;
    const auto size = static_cast<std::uint64_t>(input_.size());
    const std::uint64_t first = TIFFGetStrileOffset(tiff, 0);
    const Grid grid(frame.shape, pieces.shape);
    const Index count = grid.size();
    std::uint64_t most_bytes = 0;
    for (Index piece = 0; piece < count; ++piece) {
      const std::uint64_t offset = TIFFGetStrileOffset(tiff, static_cast<std::uint32_t>(piece));
      const std::uint64_t given = TIFFGetStrileByteCount(tiff, static_cast<std::uint32_t>(piece));
      const Index rows = pieces.are_tiles
                             ? pieces.shape[0]
                             : std::min(pieces.shape[0], frame.shape[0] - piece * pieces.shape[0]);
      const std::uint64_t bytes =
          is_compressed ? given : pieces.stored_bytes / pieces.shape[0] * rows;
      if (offset == 0 || given == 0 || given < bytes || offset > size || bytes > size - offset)
        file_.reject_as_damaged(fmt::format("it lacks samples of page {}", page_));
      is_plain = is_plain && offset == first + piece * pieces.stored_bytes;
      most_bytes = std::max(most_bytes, bytes);
    }
    if (is_plain)
      return {static_cast<Index>(first), StoredFrame::Kind::rows, TIFFIsBigEndian(tiff) != 0};

    const Index spread = frame.has_packed_bits() ? volume(pieces.shape) * frame.format.bytes() : 0;
    stack_.scratch_bytes = std::max(stack_.scratch_bytes,
                                    static_cast<Index>(most_bytes) + pieces.stored_bytes + spread);
    stack_.band_rows = std::max(stack_.band_rows, std::min(pieces.shape[0], frame.shape[0]));
    return {static_cast<Index>(TIFFCurrentDirOffset(tiff)), StoredFrame::Kind::tiff_page};
  }

  /// ImageJ beyond 4 GB, and tifffile on request, describe only the first page, and let the other
  /// frames follow its samples.
  void add_frames_without_pages(Index described) {
    const StoredFrame first = stack_.frames.front();
    if (first.kind != StoredFrame::Kind::rows) return;
    const Index bytes = stack_.frame.bytes();
    const Index room = (input_.size() - first.offset) / bytes;
    if (room > 1 && room < described) refuse_too_few(room, described);
    for (Index number = 1; number < std::min(room, described); ++number)
      stack_.frames.push_back({first.offset + number * bytes, first.kind, first.is_big_endian});
    if (described == 1 && (room - 1) * bytes > most_trailing_bytes) {
      remark(stack_.measurement.doubts,
             "The TIFF has one page, and room for further frames, as a MetaMorph stack does. Only "
             "that page is read: if there are more, save them as pages.");
    }
  }

  [[noreturn]] void refuse_too_few(Index found, Index described) const {
    input_.reject(
        "is truncated: its description gives {} frames, and it holds {}. Copy it again, or wait "
        "until it is written.",
        described, found);
  }

  void follow_description(FileShare share) {
    using Writer = StackDescription::Writer;
    const Shape& counts = description_.counts;
    const Index described = volume(counts);
    if (description_.is_composite)
      input_.reject("is a colour image (a composite of ImageJ). Save one channel alone.");
    if (description_.is_calibrated) {
      remark(stack_.measurement.doubts,
             "ImageJ's calibration of the values is not applied. If it is more than an offset and "
             "a gain, convert the stack to 32 bits in ImageJ.");
    }
    const bool is_ome = description_.writer == Writer::ome;
    if (counts.size() > 1 && (is_ome || share == FileShare::part)) {
      input_.reject(
          "is {}hyperstack of {} frames, whose order along one axis is unclear. Save one channel "
          "and position as a plain stack.",
          is_ome ? "an OME " : "a ", to_string(counts));
    }
    if (stack_.frames.size() == 1 && !is_ome) add_frames_without_pages(described);
    const Index found = std::ssize(stack_.frames);
    if (found < described && counts.size() > 1) refuse_too_few(found, described);
    // The files of a set may each describe all of it.
    if (found < described && share == FileShare::whole) {
      stack_.measurement.doubts.push_back(fmt::format(
          "The TIFF describes {} frames, and holds {}. If the rest is in other files, give their "
          "pattern as input.frames.",
          described, found));
    }
    if (found > described && (is_ome || counts.size() > 1)) {
      input_.reject(
          "has {} pages, and describes a stack of {}, so it holds several series or positions. "
          "Save each in a file of its own.",
          found, described);
    }
    if (counts.size() > 1) {
      stack_.counts = counts;
      stack_.measurement.notes.push_back(fmt::format(
          "The pages lie along {} axes, {}.", counts.size(),
          description_.writer == Writer::imagej
              ? "which are those of ImageJ's frames, slices and channels that are longer than 1"
              : "as in the array that tifffile saved"));
    } else if (found > 1) {
      stack_.counts = {found};
    }
  }

  const InputFile& input_;
  TiffFile file_;
  Index page_ = 0;
  StackDescription description_;
  FrameStack stack_{};
};

}  // namespace

FrameStack index_tiff(const InputFile& file, FileShare share) {
  return TiffIndexer(file).index(share);
}

#else

FrameStack index_tiff(const InputFile& file, FileShare /*share*/) {
  file.reject(
      "is a TIFF, and this restore was built without libtiff. Install libtiff-dev 4.5 or later and "
      "run scripts/build.sh again, or save the frames as .npy.");
}

#endif

bool is_tiff(std::string_view head) {
  using namespace std::string_view_literals;
  constexpr std::array signatures{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv};
  return std::ranges::count(signatures, head.substr(0, 4)) > 0;
}

std::unique_ptr<CubeReader> open_tiff(const std::filesystem::path& path, const CubeKeys& keys) {
  return open_frame_stack(index_tiff(InputFile(path), FileShare::whole), {path.string()}, path,
                          keys);
}

}  // namespace centerburst::formats
