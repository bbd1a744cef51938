#pragma once

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <string>

#include "core/error.hpp"
#include "core/shape.hpp"

namespace centerburst::formats {

/// A file in libtiff's hands, for one thread. The library's messages go into our errors, and never
/// to standard error.
class TiffFile {
 public:
  /// Reads the header and no page.
  explicit TiffFile(const std::string& name) : name_(name) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_message, &complaint_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_message, nullptr);
    // m: no mapping, which would count as our memory. c: strips stay as they are stored.
    handle_.reset(TIFFOpenExt(name.c_str(), "rmch", options.get()));
    if (!handle_) reject_as_damaged("it does not open");
  }
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const { return handle_.get(); }

  /// Of the current page: the tag's value, or TIFF's default, or else `otherwise`.
  template <class T>
  [[nodiscard]] T tag(std::uint32_t number, T otherwise = {}) const {
    T value{};
    return TIFFGetFieldDefaulted(get(), number, &value) != 0 ? value : otherwise;
  }

  /// With what libtiff has last complained of.
  [[noreturn]] void reject_as_damaged(std::string_view symptom) const {
    fail(ErrorKind::input,
         "{} is truncated or damaged: {}{}. Copy it again, or wait until it is written.", name_,
         symptom, complaint_.empty() ? "" : fmt::format(" (libtiff: {})", complaint_));
  }

 private:
  [[gnu::format(printf, 4, 0)]] static int keep_message(TIFF* /*file*/, void* kept,
                                                        const char* /*module*/, const char* format,
                                                        va_list arguments) {
    if (kept == nullptr) return 1;
    std::array<char, 512> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    *static_cast<std::string*>(kept) = text.data();
    return 1;
  }

  std::string name_;
  std::string complaint_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> handle_{nullptr, TIFFClose};
};

/// The strips or the tiles of the current page, which are numbered row by row.
struct TiffPieces {
  TiffPieces(const TiffFile& file, const Shape& frame)
      : are_tiles(TIFFIsTiled(file.get()) != 0),
        shape(are_tiles
                  ? Shape{file.tag<std::uint32_t>(TIFFTAG_TILELENGTH),
                          file.tag<std::uint32_t>(TIFFTAG_TILEWIDTH)}
                  : Shape{std::min<Index>(file.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), frame[0]),
                          frame[1]}),
        stored_bytes(are_tiles ? TIFFTileSize(file.get()) : TIFFStripSize(file.get())) {
    if (stored_bytes <= 0) file.reject_as_damaged("a page's strips or tiles have no size");
  }

  bool are_tiles;
  /// A tile at the edge is stored whole, and the last strip only as far as the image goes.
  Shape shape;
  /// Of one piece after decompression.
  Index stored_bytes;
};

}  // namespace centerburst::formats
