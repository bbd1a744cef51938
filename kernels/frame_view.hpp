#pragma once

// What the ops that follow a moving scene share: each sample of a pixel comes from another place.

#include "kernels/ops/load.hpp"

namespace centerburst {

/// The input of one tile, and the two pixel axes along which the scene moves.
struct FrameView {
  /// A distance in the stored samples, and the same in the corrected ones.
  struct Stride {
    Index stored = 0;
    Index corrected = 0;
  };

  struct Axis {
    /// Of the output's pixels: their distance along this axis, and the tile's range.
    unsigned divisor = 1;
    unsigned outputs = 1;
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
  const double* corrected = nullptr;
  Stride sample = {};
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
      place.corrected += steps * axis.stride.corrected;
    };
    add(along, -along.first_input);
    add(across, -across.first_input);
    unrolled<most_pixel_axes>([&](int i) {
      if (i < other_count) add(others[i], others[i].within_tile(pixel));
    });
    return place;
  }

  /// One reading after the detector's stages. Sets `saturated` if the stored one is.
  CENTERBURST_TEAM_CODE double read(Stride start, Index a, Index b, Index i, int part,
                                    const Saturation& levels, bool& saturated) const {
    const double value = stored_at(start.stored + a * along.stride.stored +
                                   b * across.stride.stored + i * sample.stored + part);
    saturated = saturated || value >= levels.high || value <= levels.low;
    if (!(absolute(value) <= FLT_MAX)) return NAN;
    if (corrected == nullptr) return value;
    return corrected[start.corrected + a * along.stride.corrected + b * across.stride.corrected +
                     i * sample.corrected + part];
  }

  /// Strides count numbers, of which a complex sample has two.
  [[nodiscard]] CENTERBURST_INLINE double stored_at(Index number) const {
    const auto as = [&](auto zero) {
      return static_cast<double>(static_cast<const decltype(zero)*>(stored)[number]);
    };
    // clang-format off
    switch (type) {
      case SampleType::uint8: return as(std::uint8_t{});
      case SampleType::int8: return as(std::int8_t{});
      case SampleType::uint16: return as(std::uint16_t{});
      case SampleType::int16: return as(std::int16_t{});
      case SampleType::uint32: return as(std::uint32_t{});
      case SampleType::int32: return as(std::int32_t{});
      case SampleType::uint64: return as(std::uint64_t{});
      case SampleType::int64: return as(std::int64_t{});
      case SampleType::float32: return as(float{});
      case SampleType::float64: break;
    }
    // clang-format on
    return as(double{});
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
  [[nodiscard]] CENTERBURST_INLINE double blend(const Value& value_at) const {
    if (!(share >= 0)) return share;
    const double first = value_at(index);
    return share == 0 ? first : first + share * (value_at(index + 1) - first);
  }
};

/// Fills a pixel in place of an op::Load, with each sample interpolated from up to four readings.
/// `path` is an op that says where those lie.
template <class Team, class Path>
CENTERBURST_TEAM_CODE void load_along_path(const Path& path, const PixelSamples& pixel) {
  const FrameView& frames = path.frames;
  const FrameView::Stride origin = frames.origin(pixel.number);
  const typename Path::Point point = path.point(pixel.number);
  const bool is_saturated = any_of<Team>(pixel.samples, [&](int i) {
    bool saturated = false;
    const Between along = path.along(point, i, pixel.samples);
    for (int part = 0; part < pixel.parts; ++part) {
      pixel.part(part)[i] = along.blend([&](Index a) {
        return path.across(point, i, a).blend([&](Index b) {
          return frames.read(origin, a, b, i, part, path.load.saturation, saturated);
        });
      });
    }
    return saturated;
  });
  path.load.template set_flags<Team>(pixel, {}, is_saturated ? flag::saturated : 0);
}

}  // namespace centerburst
