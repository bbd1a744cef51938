#pragma once

// What the ops that follow a moving scene share: each sample of a pixel comes from another place.

#include "kernels/ops/load.hpp"

namespace centerburst {

/// Saturation for Precise numbers.
class SaturationTest {
 public:
  CENTERBURST_TEAM_CODE explicit SaturationTest(const Saturation& levels)
      : low_(precise(levels.low)), high_(precise(levels.high)) {}

  [[nodiscard]] CENTERBURST_TEAM_CODE bool is_reached(Precise value) const {
    return greater(difference(value, high_), difference(low_, value)) >= 0;
  }

 private:
  Precise low_;
  Precise high_;
};

/// The input of one tile, and the two pixel axes along which the scene moves.
struct FrameView {
  /// A distance in the stored samples, and the same in the input's pixels.
  struct Stride {
    Index stored = 0;
    Index pixels = 0;
  };

  struct Axis {
    /// Of the output's pixels: their distance along this axis, and the tile's range.
    Divisor divisor = {};
    Divisor outputs = {};
    Index first_output = 0;
    /// Of the input: the tile's start, and the whole length.
    Index first_input = 0;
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

  Roles roles;
  const void* stored = nullptr;
  SampleType type = {};
  /// The samples after the detector's stages, if there are any.
  const void* corrected = nullptr;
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

  /// One reading after the detector's stages. Sets `saturated` if the stored one is.
  CENTERBURST_TEAM_CODE Precise read(const PixelSamples& pixel, Stride start, Index a, Index b,
                                     Index i, int part, const SaturationTest& levels,
                                     bool& saturated) const {
    const Index place = start.stored + a * along.stride.stored + b * across.stride.stored +
                        i * sample_stride + part;
    const Precise value = visit_sample_type(type, [&]<class Sample>(Sample) {
      return within_float_range(precise(static_cast<const Sample*>(stored)[place]));
    });
    saturated = saturated || levels.is_reached(value);
    if (corrected == nullptr || !(absolute(plain(value)) <= FLT_MAX)) return value;
    const Index row = start.pixels + a * along.stride.pixels + b * across.stride.pixels;
    return static_cast<const Precise*>(corrected)[(row * pixel.parts + part) * pixel.samples + i];
  }
};

/// A position between `index` and the next. The share is NaN off the detector.
struct Between {
  Index index;
  double share;

  /// The outer half of an edge pixel has that pixel's value.
  CENTERBURST_INLINE static Between on_detector(double position, Index length) {
    const auto last = static_cast<double>(length - 1);
    if (position < -0.5 || position > last + 0.5) return {0, NAN};
    position = lesser(greater(position, 0.0), last);
    const auto index = static_cast<Index>(position);
    return {index, position - static_cast<double>(index)};
  }

  /// Leaves a neighbour without a share unread, and gives equal neighbours' value exactly.
  template <class Value>
  [[nodiscard]] CENTERBURST_TEAM_CODE Precise blend(const Value& value_at) const {
    const auto weight = static_cast<Plain>(share);
    if (!(weight >= 0)) return precise(weight);
    const Precise first = value_at(index);
    return weight == 0 ? first : first + weight * difference(value_at(index + 1), first);
  }
};

/// Fills a pixel in place of an op::Load, with each sample interpolated from up to four readings.
/// `path` is an op that says where those lie.
template <class Team, class Path>
CENTERBURST_TEAM_CODE void load_along_path(const Path& path, PixelSamples& pixel) {
  const FrameView& frames = path.frames;
  const FrameView::Stride origin = frames.origin(pixel.number);
  const typename Path::Point point = path.point(pixel.number);
  const SaturationTest levels(path.load.saturation);
  bool saturated = false;
  Team::each(pixel.samples, [&](int i) {
    const Between along = path.along(point, i, pixel.samples);
    for (int part = 0; part < pixel.parts; ++part) {
      pixel.part(part)[i] = along.blend([&](Index a) {
        return path.across(point, i, a).blend([&](Index b) {
          return frames.read(pixel, origin, a, b, i, part, levels, saturated);
        });
      });
    }
  });
  pixel.zpd = path.load.fallback_zpd;
  const auto either = [](std::uint32_t a, std::uint32_t b) { return a | b; };
  path.load.template set_flags<Team>(pixel, Team::reduce(saturated ? flag::saturated : 0U, either));
}

}  // namespace centerburst
