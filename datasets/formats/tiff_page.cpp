// Decodes the pages of a TIFF that are compressed, tiled, or of packed bits.

#include "datasets/formats/frame_stack.hpp"

#ifdef CENTERBURST_HAVE_TIFF
#include "datasets/formats/tiff_file.hpp"
#endif

namespace centerburst::formats {

#ifdef CENTERBURST_HAVE_TIFF

namespace {

/// Samples follow each other with their highest bit first, and each row starts on a new byte. Only
/// those of 24 bits have a byte order, which libtiff has made the machine's.
void spread_bits(const std::byte* packed, const Shape& piece, const FrameFormat& frame,
                 std::byte* samples) {
  const Index width = frame.format.bytes();
  for (Index row = 0; row < piece[0]; ++row) {
    std::uint64_t pending = 0;
    Index pending_bits = 0;
    for (Index column = 0; column < piece[1]; ++column, samples += width) {
      for (; pending_bits < frame.bits; pending_bits += 8)
        pending = pending << 8 | std::to_integer<std::uint64_t>(*packed++);
      pending_bits -= frame.bits;
      auto value = static_cast<std::uint32_t>(pending >> pending_bits & ((1U << frame.bits) - 1));
      if (frame.bits == 24) value = __builtin_bswap32(value) >> 8;
      std::memcpy(samples, &value, width);
    }
  }
}

}  // namespace

void read_tiff_page(const std::string& name, Index offset, const FrameFormat& frame, const Box& box,
                    std::byte* target, ReadScratch& scratch) {
  const TiffFile file(name);
  const auto is_as_indexed = [&] {
    return file.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH) == frame.shape[0] &&
           file.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH) == frame.shape[1] &&
           file.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) == frame.bits;
  };
  if (TIFFSetSubDirectory(file.get(), offset) == 0 || !is_as_indexed())
    file.reject_as_damaged("a page has changed during the run");

  const TiffPieces pieces(file, frame.shape);
  const Index width = frame.format.bytes();
  std::vector<std::byte>& stored = scratch.current;
  std::vector<std::byte>& samples = frame.has_packed_bits() ? scratch.next : stored;
  stored.resize(pieces.stored_bytes);
  samples.resize(std::max(std::ssize(samples), volume(pieces.shape) * width));
  const auto decode = pieces.are_tiles ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  const Grid grid(frame.shape, pieces.shape);
  grid.for_each_touched(box, [&](Index number) {
    if (decode(file.get(), static_cast<std::uint32_t>(number), stored.data(), pieces.stored_bytes) <
        0)
      file.reject_as_damaged(fmt::format("the page at byte {} cannot be decoded", offset));
    if (frame.has_packed_bits()) spread_bits(stored.data(), pieces.shape, frame, samples.data());
    copy_overlap({grid[number].start, pieces.shape}, samples.data(), box, target, width);
  });
}

#else

void read_tiff_page(const std::string& name, Index /*offset*/, const FrameFormat& /*frame*/,
                    const Box& /*box*/, std::byte* /*target*/, ReadScratch& /*scratch*/) {
  fail(ErrorKind::input, "{} needs libtiff.", name);
}

#endif

}  // namespace centerburst::formats
