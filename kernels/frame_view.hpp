#pragma once

// What the ops that follow a moving scene share: each sample of a pixel comes from another place.

#include "kernels/ops/load.hpp"

namespace centerburst {

/// Saturation for Precise numbers.
class SaturationTest {
 public:
  CENTERBURST_TEAM_CODE explicit SaturationTest(const Saturation& levels)
      : low_(precise(levels.low)), high_(precise(levels.high)) {}

  [[nodiscard]] CENTERBURST_TEAM_CODE bool is_reached(Precise lowest, Precise highest) const {
    return greater(difference(highest, high_), difference(low_, lowest)) >= 0;
  }
  [[nodiscard]] CENTERBURST_TEAM_CODE bool is_reached(Precise value) const {
    return is_reached(value, value);
  }

 private:
  Precise low_;
  Precise high_;
};

/// The order in which a kernel takes its pixels: all `count` that lie `step` apart, and then their
/// neighbours. Those along a path share most of their readings, which are then still in the cache.
struct PixelOrder {
  Divisor step = {};
  Divisor count = {};

  [[nodiscard]] CENTERBURST_INLINE Index pixel_at(Index turn) const {
    const unsigned run = static_cast<unsigned>(turn) / count;
    const unsigned place = static_cast<unsigned>(turn) - run * count.value();
    return (run / step * count.value() + place) * step.value() + run % step;
  }
};

/// The input of one tile, and the two pixel axes along which the scene moves.
struct FrameView {
  /// A distance in the stored samples, and the same in the input's pixels.
  struct Stride {
    Index stored = 0;
    Index pixels = 0;
  };

  struct Range {
    Index first = 0;
    Index count = 0;
  };

  struct Axis {
    /// Of the output's pixels: their distance along this axis, and the tile's range.
    Divisor divisor = {};
    Divisor outputs = {};
    Index first_output = 0;
    /// Of the input: the tile's range, and the whole length.
    Index first_input = 0;
    Index inputs = 1;
    Index length = 1;
    Stride stride = {};

    [[nodiscard]] CENTERBURST_INLINE Index within_tile(Index pixel) const {
      return static_cast<unsigned>(pixel) / divisor % outputs;
    }
    [[nodiscard]] CENTERBURST_INLINE Index position(Index pixel) const {
      return first_output + within_tile(pixel);
    }
  };

  /// Positions among the pixel axes, or -1.
  struct Roles {
    Index along;
    Index across = -1;
    Index sweeps = -1;
  };

  /// What a kernel does with the frames. The taps along both axes would multiply, so a kernel of
  /// its own can interpolate across beforehand, once for all the outputs that share a reading.
  enum class Task { whole, across_only, along_only };

  /// A scan's tile has its lines on a diagonal band through its frames, which may be a small part
  /// of them. Only that is shifted and kept.
  struct Band {
    /// The most samples of a frame in the band, and what each output along adds to them.
    double samples = INFINITY;
    double per_output = 0;

    [[nodiscard]] Index width(Index outputs, Index all_samples) const {
      return static_cast<Index>(std::min(samples + per_output * static_cast<double>(outputs),
                                         static_cast<double>(all_samples)));
    }
  };

  /// Of the rows of `shifted`, whose taps would otherwise lie a power of two apart, and crowd each
  /// other out of a processor's cache.
  static Index padded(Index numbers) { return round_up(numbers, 8) | 8; }

  Roles roles;
  Band band = {};
  Task task = Task::whole;
  const void* stored = nullptr;
  SampleType type = {};
  /// The samples after the detector's stages, if there are any.
  const void* corrected = nullptr;
  /// What `across_only` has left: the output at each place of the tile across has the input pixel
  /// at that place, and its sample i at i % band_width. The saturated ones are marked.
  void* shifted = nullptr;
  Divisor band_width = {};
  Index shifted_pitch = 0;
  /// The tile's outputs, of which `across_only` otherwise knows nothing.
  Range wanted_along = {};
  Range wanted_across = {};
  /// From one stored sample of a pixel to the next.
  Index sample_stride = 0;
  Axis along = {};
  Axis across = {};
  /// Also among the others.
  Axis sweeps = {};
  int other_count = 0;
  Registers<Axis, most_pixel_axes> others = {};

  /// Where a pixel's samples would start at the position 0 of both moving axes.
  [[nodiscard]] CENTERBURST_INLINE Stride origin(Index pixel) const {
    Stride place;
    const auto add = [&](const Axis& axis, Index steps) {
      place.stored += steps * axis.stride.stored;
      place.pixels += steps * axis.stride.pixels;
    };
    add(along, -along.first_input);
    add(across, -across.first_input);
    CENTERBURST_KEEP_LOOP
    for (int i = 0; i < other_count; ++i) add(others[i], others[i].within_tile(pixel));
    return place;
  }

  /// Where that number of a pixel's samples lies among the stored ones.
  [[nodiscard]] CENTERBURST_INLINE Index stored_place(Stride start, Index a, Index b, Index i,
                                                      int part) const {
    return start.stored + a * along.stride.stored + b * across.stride.stored + i * sample_stride +
           part;
  }
  /// Among the rows of `corrected` and `shifted`.
  [[nodiscard]] CENTERBURST_INLINE Index row_number(Stride start, Index a, Index b) const {
    return start.pixels + a * along.stride.pixels + b * across.stride.pixels;
  }
};

}  // namespace centerburst
