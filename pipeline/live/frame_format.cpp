#include "pipeline/live/frame_format.hpp"

#include <bit>
#include <cstring>

#include "core/error.hpp"
#include "kernels/cpu/streaming_copy.hpp"

namespace centerburst {
namespace {

constexpr Index most_pitch = Index{1} << 30;
constexpr Index most_header_rows = Index{1} << 20;

/// Two pixels share the middle one of three bytes. Both formats have the second pixel's low bits in
/// its upper half. In its lower half Mono12p has the first one's high bits, and Mono12Packed its
/// low.
template <Packing Format>
std::uint16_t pixel_at(const std::byte* row, Index pixel) {
  const std::byte* three = row + pixel / 2 * 3;
  const auto byte = [&](int i) { return std::to_integer<unsigned>(three[i]); };
  if (pixel % 2 == 1) return static_cast<std::uint16_t>(byte(2) << 4 | byte(1) >> 4);
  return static_cast<std::uint16_t>(Format == Packing::mono12p ? (byte(1) & 15) << 8 | byte(0)
                                                               : byte(0) << 4 | (byte(1) & 15));
}

/// The same for the four pixels in the low six bytes of a word.
template <Packing Format>
std::uint64_t four_pixels(std::uint64_t word) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t in_both_halves = 0x1'0000'0001;
  const std::uint64_t pairs = (word & 0xff'ffff) | (word << 8 & 0xff'ffff'0000'0000);
  const std::uint64_t odd = pairs << 4 & 0x0fff'0000 * in_both_halves;
  if (Format == Packing::mono12p) return odd | (pairs & 0xfff * in_both_halves);
  return odd | (pairs << 4 & 0xff0 * in_both_halves) | (pairs >> 8 & 0xf * in_both_halves);
}

template <Packing Format>
void unpack_12_bits(const std::byte* row, Index first, Index count, std::uint16_t* pixels) {
  Index done = 0;
  if (first % 2 == 1) pixels[done++] = pixel_at<Format>(row, first);
  // A word reaches into two more pixels than it gives.
  for (const std::byte* next = row + (first + done) / 2 * 3; done + 6 <= count;
       done += 4, next += 6) {
    std::uint64_t word = 0;
    std::memcpy(&word, next, sizeof word);
    word = four_pixels<Format>(word);
    std::memcpy(pixels + done, &word, sizeof word);
  }
  for (; done < count; ++done) pixels[done] = pixel_at<Format>(row, first + done);
}

}  // namespace

FrameFormat::FrameFormat(const Layout& frame, const LiveOptions& options)
    : packing_(options.packing),
      pitch_(options.row_pitch),
      header_rows_(options.header_rows),
      columns_(frame.shape.empty() ? 1 : frame.shape.back()),
      rows_(frame.count() / columns_),
      pixel_bytes_(frame.format.bytes()),
      is_plain_(packing_ == Packing::none && pitch_ == 0 && header_rows_ == 0) {
  if (packing_ < Packing::none || packing_ > Packing::mono12_packed)
    fail(ErrorKind::config, "packing must be none, mono12p or mono12_packed.");
  if (packing_ != Packing::none && frame.format != SampleFormat{SampleType::uint16})
    fail(ErrorKind::config,
         "packed pixels are unpacked to uint16, and the frame is {}. Give it that type.",
         to_string(frame.format));
  if (pitch_ != 0 && (pitch_ < bytes_for(columns_) || pitch_ > most_pitch)) {
    fail(ErrorKind::config,
         "row_pitch is {}, and a row of {} pixels has {} bytes. Give it in bytes, up to {}.",
         pitch_, columns_, bytes_for(columns_), most_pitch);
  }
  if (header_rows_ < 0 || header_rows_ > most_header_rows)
    fail(ErrorKind::config, "header_rows is {}, and must be 0 to {}.", header_rows_,
         most_header_rows);
  const Index all_rows = header_rows_ + rows_;
  buffer_bytes_ = pitch_ > 0 ? all_rows * pitch_ : bytes_for(all_rows * columns_);
}

Saturation FrameFormat::saturation() const {
  Saturation range;
  if (packing_ != Packing::none) range.high = 4095;
  return range;
}

Index FrameFormat::bytes_for(Index pixels) const {
  return packing_ == Packing::none ? pixels * pixel_bytes_ : ceil_div(3 * pixels, 2);
}

void FrameFormat::unpack(const std::byte* buffer, std::byte* frame) const {
  // Without a pitch, a packed row may start in the middle of a byte.
  if (pitch_ == 0) return unpack_run(buffer, header_rows_ * columns_, rows_ * columns_, frame);
  for (Index row = 0; row < rows_; ++row)
    unpack_run(buffer + (header_rows_ + row) * pitch_, 0, columns_,
               frame + row * columns_ * pixel_bytes_);
}

void FrameFormat::unpack_run(const std::byte* row, Index first, Index count,
                             std::byte* pixels) const {
  auto* unpacked = reinterpret_cast<std::uint16_t*>(pixels);
  if (packing_ == Packing::mono12p) {
    unpack_12_bits<Packing::mono12p>(row, first, count, unpacked);
  } else if (packing_ == Packing::mono12_packed) {
    unpack_12_bits<Packing::mono12_packed>(row, first, count, unpacked);
  } else if (pitch_ == 0) {
    cpu::streaming_copy(pixels, row + first * pixel_bytes_, count * pixel_bytes_);
  } else {
    std::memcpy(pixels, row, count * pixel_bytes_);
  }
}

}  // namespace centerburst
