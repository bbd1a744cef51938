#pragma once

// What the ops that follow a moving scene share: each sample of a pixel comes from another place.

#include "kernels/ops/load.hpp"
#include "kernels/taps.hpp"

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
    /// Whether the tile has the inputs from `first` to `last`.
    [[nodiscard]] CENTERBURST_INLINE bool has(Index first, Index last) const {
      return first >= first_input && last < first_input + inputs;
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

  Roles roles;
  Task task = Task::whole;
  const void* stored = nullptr;
  SampleType type = {};
  /// The samples after the detector's stages, if there are any.
  const void* corrected = nullptr;
  /// What `across_only` has left, in the same layout. The saturated ones are marked.
  const void* shifted = nullptr;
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
    return read_row(corrected, pixel, start, a, b, i, part);
  }

  /// From `corrected` or `shifted`.
  CENTERBURST_TEAM_CODE Precise read_row(const void* rows, const PixelSamples& pixel, Stride start,
                                         Index a, Index b, Index i, int part) const {
    const Index row = start.pixels + a * along.stride.pixels + b * across.stride.pixels;
    return bits_as<Precise>(read_only(static_cast<const double*>(rows) +
                                      (row * pixel.parts + part) * pixel.samples + i));
  }
};

/// Fills a pixel in place of an op::Load, with each sample interpolated from readings around it.
/// `Path` is an op that says where those lie. For a sample of a Point, whose member `across` is its
/// position on that axis, it has
///
///   along(point, sample, samples)            the taps along
///   across(point, sample, samples, a)        those across, for the tap `a` along
///   whole_shift(point, sample, samples, a)   about how far those lie from the point's own position
///   flags(point)                             what the path adds to the pixel's flags
template <class Path>
class PathLoader {
 public:
  CENTERBURST_TEAM_CODE PathLoader(const Path& path, PixelSamples& pixel)
      : path_(path),
        frames_(path.frames),
        pixel_(pixel),
        origin_(frames_.origin(pixel.number)),
        point_(path.point(pixel.number)),
        levels_(path.load.saturation) {}

  template <class Team>
  CENTERBURST_TEAM_CODE void run() {
    if (frames_.task == FrameView::Task::across_only)
      return Team::each(pixel_.samples, [&](int i) { shift(i); });
    std::uint32_t flags = path_.flags(point_);
    Team::each(pixel_.samples, [&](int i) { flags |= collect(i) ? flag::saturated : 0; });
    pixel_.zpd = path_.load.fallback_zpd;
    const auto either = [](std::uint32_t a, std::uint32_t b) { return a | b; };
    path_.load.template set_flags<Team>(pixel_, Team::reduce(flags, either));
  }

 private:
  CENTERBURST_TEAM_CODE Precise blend_across(const Taps& taps, Index a, int i, int part,
                                             bool& saturated) const {
    return taps.blend(frames_.across.length, [&](Index b) {
      return frames_.read(pixel_, origin_, a, b, i, part, levels_, saturated);
    });
  }

  /// The pixel is one of the input's. It gets the value of the output that lies a whole shift away.
  CENTERBURST_TEAM_CODE void shift(int i) const {
    const Index a = frames_.along.position(pixel_.number);
    typename Path::Point output = point_;
    output.across -= path_.whole_shift(point_, i, pixel_.samples, a);
    Taps taps = path_.across(output, i, pixel_.samples, a);
    // No output of this tile needs what the tile lacks the readings for.
    if (!frames_.across.has(taps.index + taps.first, taps.index + taps.last)) taps = {0, NAN};
    for (int part = 0; part < pixel_.parts; ++part) {
      bool saturated = false;
      const Precise value = blend_across(taps, a, i, part, saturated);
      pixel_.part(part)[i] = with_mark(value, saturated);
    }
  }

  /// Returns whether a reading was saturated.
  [[nodiscard]] CENTERBURST_TEAM_CODE bool collect(int i) const {
    const Taps along = path_.along(point_, i, pixel_.samples);
    bool saturated = false;
    for (int part = 0; part < pixel_.parts; ++part) {
      pixel_.part(part)[i] = along.blend(frames_.along.length, [&](Index a) {
        if (frames_.task == FrameView::Task::along_only) {
          const Index b = point_.across + path_.whole_shift(point_, i, pixel_.samples, a);
          if (frames_.across.has(b, b)) {
            const Precise value = frames_.read_row(frames_.shifted, pixel_, origin_, a, b, i, part);
            saturated |= is_marked(value);
            return with_mark(value, false);
          }
        }
        return blend_across(path_.across(point_, i, pixel_.samples, a), a, i, part, saturated);
      });
    }
    return saturated;
  }

  const Path& path_;
  const FrameView& frames_;
  PixelSamples& pixel_;
  FrameView::Stride origin_;
  typename Path::Point point_;
  SaturationTest levels_;
};

}  // namespace centerburst
