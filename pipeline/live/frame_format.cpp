#include "pipeline/live/frame_format.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "core/error.hpp"
#include "core/prefetch.hpp"
#include "core/sample_type.hpp"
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
      pixel_bytes_(frame.format.bytes()) {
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

Index FrameFormat::bytes_for(Index pixels) const {
  return packing_ == Packing::none ? pixels * pixel_bytes_ : ceil_div(3 * pixels, 2);
}

void FrameFormat::unpack(const std::byte* buffer, std::byte* frame) const {
  if (packing_ == Packing::none && pitch_ == 0)
    return cpu::streaming_copy(frame, buffer + bytes_for(header_rows_ * columns_), frame_bytes());
  // In pieces that stay in the first cache, since the frame's memory is written fastest around it.
  alignas(cache_line_bytes) std::array<std::byte, 4 * kibibyte> piece;
  const Index most = std::ssize(piece) / pixel_bytes_;
  Index fetched = std::min(std::ssize(piece), buffer_bytes_);
  for (Index first = 0, pixels = rows_ * columns_; first < pixels; first += most) {
    const Index count = std::min(most, pixels - first);
    // The processor's own prefetcher stops at the end of a page.
    const Index ahead =
        std::min(fetched + buffer_bytes_ * most / pixels + cache_line_bytes, buffer_bytes_);
    prefetch_bytes(buffer + fetched, ahead - fetched);
    fetched = ahead;
    unpack_piece(buffer, first, count, piece.data());
    cpu::streaming_copy(frame + first * pixel_bytes_, piece.data(), count * pixel_bytes_);
  }
}

void FrameFormat::unpack_piece(const std::byte* buffer, Index first, Index count,
                               std::byte* pixels) const {
  // Without a pitch, a packed row may start in the middle of a byte, so all rows count as one.
  if (pitch_ == 0) return unpack_run(buffer, header_rows_ * columns_ + first, count, pixels);
  for (Index done = 0, column = first % columns_, row = header_rows_ + first / columns_;
       done < count; column = 0, ++row) {
    const Index own = std::min(count - done, columns_ - column);
    unpack_run(buffer + row * pitch_, column, own, pixels + done * pixel_bytes_);
    done += own;
  }
}

void FrameFormat::unpack_run(const std::byte* row, Index first, Index count,
                             std::byte* pixels) const {
  auto* unpacked = reinterpret_cast<std::uint16_t*>(pixels);
  if (packing_ == Packing::mono12p) {
    unpack_12_bits<Packing::mono12p>(row, first, count, unpacked);
  } else if (packing_ == Packing::mono12_packed) {
    unpack_12_bits<Packing::mono12_packed>(row, first, count, unpacked);
  } else {
    std::memcpy(pixels, row + first * pixel_bytes_, count * pixel_bytes_);
  }
}

}  // namespace centerburst
