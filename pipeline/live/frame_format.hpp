#pragma once

#include "centerburst/live.hpp"
#include "core/index.hpp"

namespace centerburst {

/// How a frame lies in a camera's buffer. Its rows run along its last axis.
class FrameFormat {
 public:
  FrameFormat(const Layout& frame, const LiveOptions& options);

  /// Whether the buffer holds the pixels as they are, and nothing else.
  [[nodiscard]] bool is_plain() const {
    return packing_ == Packing::none && pitch_ == 0 && header_rows_ == 0;
  }
  [[nodiscard]] Index buffer_bytes() const { return buffer_bytes_; }
  /// Of the pixels, once they are unpacked.
  [[nodiscard]] Index frame_bytes() const { return rows_ * columns_ * pixel_bytes_; }

  void unpack(const std::byte* buffer, std::byte* frame) const;

 private:
  /// Of so many pixels in a row of the buffer.
  [[nodiscard]] Index bytes_for(Index pixels) const;
  /// From the pixel `first` of a row that starts at `row`.
  void unpack_run(const std::byte* row, Index first, Index count, std::byte* pixels) const;
  /// From the frame's pixel `first`, through as many rows as that takes.
  void unpack_piece(const std::byte* buffer, Index first, Index count, std::byte* pixels) const;

  Packing packing_;
  Index pitch_;
  Index header_rows_;
  Index columns_;
  Index rows_;
  Index pixel_bytes_;
  Index buffer_bytes_;
};

}  // namespace centerburst
