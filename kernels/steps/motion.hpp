#pragma once

// The steps that follow a moving scene: each sample of a pixel comes from another place.

#include "core/flight.hpp"
#include "kernels/steps/bins.hpp"
#include "kernels/steps/head.hpp"

namespace centerburst::step {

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

/// A Flight as kernels see it. `along` counts frames or lines, and `across` rows.
struct ScanPath {
  double spacing;
  bool is_reversed;
  /// Null for an even path, and `drift` also if the rows stand still.
  const double* travelled;
  const double* drift;
  const std::int32_t* entry;
  double furthest;
  bool follows_swath;
  bool is_deskewed;

  struct Point {
    Index line;
    Index row;
  };

  [[nodiscard]] CENTERBURST_INLINE static Point point(const FrameView& frames, Index pixel) {
    return {frames.along.position(pixel), frames.across.position(pixel)};
  }

  [[nodiscard]] CENTERBURST_INLINE Between along(const FrameView& /*frames*/, Point point,
                                                 int sample, int samples) const {
    const double distance = is_reversed ? samples - 1 - sample : sample;
    const double steps = distance / spacing;
    if (travelled == nullptr) {
      const auto whole = static_cast<Index>(steps + Flight::snap);
      const double share = steps - static_cast<double>(whole);
      return {point.line + (is_deskewed ? 0 : whole), share > Flight::snap ? share : 0};
    }
    const double due = lesser(static_cast<double>(point.line) * spacing + distance, furthest);
    Index frame = entry[point.line + static_cast<Index>(steps)];
    while (travelled[frame] < due - Flight::snap) ++frame;
    if (travelled[frame] <= due + Flight::snap) return {frame, 0};
    return {frame - 1, (due - travelled[frame - 1]) / (travelled[frame] - travelled[frame - 1])};
  }

  [[nodiscard]] CENTERBURST_INLINE Between across(const FrameView& frames, Point point,
                                                  int /*sample*/, Index frame) const {
    if (drift == nullptr) return {point.row, 0};
    const double offset = drift[frame] - (follows_swath ? drift[entry[point.line]] : 0);
    return Between::on_detector(static_cast<double>(point.row) + offset, frames.across.length);
  }
};

/// A staring camera's jitter. `along` counts the image's rows, and `across` its columns.
struct ShakePath {
  /// [sweep][sample][rows, columns]
  const double* offsets;
  Index sweep_stride;

  struct Point {
    double row;
    double column;
    const double* offsets;
  };

  [[nodiscard]] CENTERBURST_INLINE Point point(const FrameView& frames, Index pixel) const {
    return {static_cast<double>(frames.along.position(pixel)),
            static_cast<double>(frames.across.position(pixel)),
            offsets + frames.sweeps.position(pixel) * sweep_stride};
  }

  [[nodiscard]] CENTERBURST_INLINE static Between along(const FrameView& frames, Point point,
                                                        Index sample, int /*samples*/) {
    return Between::on_detector(point.row + point.offsets[2 * sample], frames.along.length);
  }

  [[nodiscard]] CENTERBURST_INLINE static Between across(const FrameView& frames, Point point,
                                                         Index sample, Index /*row*/) {
    return Between::on_detector(point.column + point.offsets[2 * sample + 1], frames.across.length);
  }
};

/// Starts a head in place of a Load, with each sample interpolated from up to four readings.
template <class Path>
struct Follow {
  Load load;
  Path path;
  FrameView frames = {};

  template <class Team>
  CENTERBURST_STEP void run(const WidePixel& pixel) const {
    const FrameView::Stride origin = frames.origin(pixel.number);
    const typename Path::Point point = path.point(frames, pixel.number);
    const bool is_saturated = any_of<Team>(pixel.samples, [&](int i) {
      bool saturated = false;
      const Between along = path.along(frames, point, i, pixel.samples);
      for (int part = 0; part < pixel.parts; ++part) {
        pixel.part(part)[i] = along.blend([&](Index a) {
          return path.across(frames, point, i, a).blend([&](Index b) {
            return read(origin, a, b, i, part, saturated);
          });
        });
      }
      return saturated;
    });
    load.survey<Team>(pixel, {}, is_saturated ? flag::saturated : 0);
  }

 private:
  CENTERBURST_STEP double read(FrameView::Stride origin, Index a, Index b, Index sample, int part,
                               bool& saturated) const {
    const double value =
        frames.stored_at(origin.stored + a * frames.along.stride.stored +
                         b * frames.across.stride.stored + sample * frames.sample.stored + part);
    saturated = saturated || value >= load.saturation.high || value <= load.saturation.low;
    if (!(absolute(value) <= FLT_MAX)) return NAN;
    if (frames.corrected == nullptr) return value;
    return frames
        .corrected[origin.corrected + a * frames.along.stride.corrected +
                   b * frames.across.stride.corrected + sample * frames.sample.corrected + part];
  }
};

/// Assembly that needs no interpolation. It copies real samples as they are stored, so that the
/// chain can take them as it takes a cube's.
struct Unshear {
  Index frames_per_column;
  bool is_reversed;
  int sample_bytes;
  FrameView frames = {};

  template <class Team>
  CENTERBURST_STEP void run(const Values& values, Index pixel) const {
    if (sample_bytes == 1) return copy<Team, std::uint8_t>(values, pixel);
    if (sample_bytes == 2) return copy<Team, std::uint16_t>(values, pixel);
    if (sample_bytes == 4) return copy<Team, std::uint32_t>(values, pixel);
    copy<Team, std::uint64_t>(values, pixel);
  }

 private:
  template <class Team, class Word>
  CENTERBURST_STEP void copy(const Values& values, Index pixel) const {
    const Index wait = frames_per_column * frames.along.stride.stored;
    const Word* first =
        static_cast<const Word*>(frames.stored) +
        (frames.origin(pixel).stored + frames.along.position(pixel) * frames.along.stride.stored +
         (is_reversed ? (values.output_width - 1) * wait : 0));
    const Index stride = frames.sample.stored + (is_reversed ? -wait : wait);
    Word* out = values.out<Word>(pixel);
    Team::each(values.output_width, [&](int i) { out[i] = first[i * stride]; });
  }
};

}  // namespace centerburst::step
