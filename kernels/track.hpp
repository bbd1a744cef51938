#pragma once

#include "kernels/ops/assemble.hpp"

namespace centerburst {

/// The lines that one row of the detector gives within a tile, on an even path. Both backends'
/// LineKernels find their way by it.
class Track {
 public:
  [[nodiscard]] CENTERBURST_INLINE static Index count(const FrameView& frames, Index pixels) {
    return static_cast<unsigned>(pixels) / frames.along.outputs;
  }

  CENTERBURST_INLINE Track(const FrameView& frames, Index number)
      : line_pixels_(frames.along.divisor.value()),
        frame_stride_(frames.along.stride.stored),
        sample_stride_(frames.sample_stride) {
    const auto own = static_cast<unsigned>(number);
    first_pixel_ = Index{own / frames.along.divisor} * line_pixels_ * frames.along.outputs.value() +
                   own % frames.along.divisor;
    const FrameView::Stride origin = frames.origin(first_pixel_);
    frames_before_ = frames.along.first_output - frames.along.first_input;
    last_frame_ = frames.along.inputs - 1 - frames_before_;
    first_reading_ = origin.stored + frames.along.first_output * frame_stride_;
    detector_row_ = origin.pixels + frames.along.first_input * frames.along.stride.pixels;
  }

  /// Lines count from the tile's first.
  [[nodiscard]] CENTERBURST_INLINE Index pixel(Index line) const {
    return first_pixel_ + line * line_pixels_;
  }
  /// Among the stored samples. Frames count from the one in which the tile's first line enters.
  [[nodiscard]] CENTERBURST_INLINE Index reading(Index frame, Index column) const {
    return first_reading_ + frame * frame_stride_ + column * sample_stride_;
  }
  /// Of those that the tile has. At the ends of a flight, they stand for the frames beyond.
  [[nodiscard]] CENTERBURST_INLINE int first_frame() const {
    return static_cast<int>(-frames_before_);
  }
  [[nodiscard]] CENTERBURST_INLINE int last_frame() const { return static_cast<int>(last_frame_); }
  [[nodiscard]] CENTERBURST_INLINE Index frame_stride() const { return frame_stride_; }
  /// A pixel of the input that has this row's corrections.
  [[nodiscard]] CENTERBURST_INLINE Index detector_row() const { return detector_row_; }

 private:
  Index line_pixels_;
  Index frame_stride_;
  Index sample_stride_;
  Index first_pixel_;
  Index first_reading_;
  Index frames_before_;
  Index last_frame_;
  Index detector_row_;
};

/// What is to be added to a reading for the moment `share` of the way to the next: the steps from
/// frame to frame around it, with their weights. Without a share, a NaN among them does not count.
template <int Margin, class Weight, class Step>
CENTERBURST_TEAM_CODE float towards(float share, const Weight& weight, const Step& step) {
  float sum = weight(0) * step(0);
  unrolled<2 * Margin + 1, 1>([&](int n) { sum += weight(n) * step(n); });
  return share == 0 ? 0 : sum;
}

/// The sample less a level. What rounding alone leaves is 0, so that the next kernel can tell a
/// constant pixel.
CENTERBURST_TEAM_CODE float levelled_sample(Precise reading, float added, Precise level) {
  const auto rest = static_cast<float>(difference(reading, level) + added);
  const float noise = op::Load::rounding_share * absolute(static_cast<float>(plain(level)));
  return absolute(rest) <= noise ? 0 : rest;
}

}  // namespace centerburst
