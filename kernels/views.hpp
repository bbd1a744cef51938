#pragma once

// How kernels find a pixel's data. Pixels are numbered row-major within their tile's region.

#include <cstddef>
#include <cstdint>

#include <tuple>
#include <vector>

#include "core/limits.hpp"
#include "core/sample_type.hpp"
#include "kernels/divisor.hpp"
#include "kernels/precise.hpp"
#include "kernels/sweep_verdict.hpp"

namespace centerburst {

inline constexpr int most_pixel_axes = limits::rank - 1;

/// A position in Program::tables.
using TableSlot = int;
inline constexpr TableSlot no_table = -1;

/// Numbers that are the same for every pixel. The stage that made the op owns them, and a GPU's
/// backend points the view at its own copy.
template <class T>
struct ConstantView {
  const T* data = nullptr;
  int size = 0;

  ConstantView() = default;
  ConstantView(const std::vector<T>& values)
      : data(values.data()), size(static_cast<int>(values.size())) {}
  ConstantView(std::vector<T>&&) = delete;

  CENTERBURST_INLINE const T& operator[](Index i) const { return data[i]; }

  [[nodiscard]] ConstantView part(Index first, Index count) const {
    ConstantView rest = *this;
    rest.data += first;
    rest.size = static_cast<int>(count);
    return rest;
  }
};

/// The same for float64 numbers that an op reads as Precise. A GPU's copy holds pairs of floats.
struct PreciseView {
  const void* data = nullptr;
  int size = 0;

  PreciseView() = default;
  PreciseView(const std::vector<double>& values)
      : data(values.data()), size(static_cast<int>(values.size())) {}
  PreciseView(std::vector<double>&&) = delete;

  CENTERBURST_TEAM_CODE Precise operator[](Index i) const {
    return bits_as<Precise>(read_only(static_cast<const double*>(data) + i));
  }

  [[nodiscard]] CENTERBURST_INLINE PreciseView part(Index first, Index count) const {
    PreciseView rest = *this;
    rest.data = static_cast<const double*>(data) + first;
    rest.size = static_cast<int>(count);
    return rest;
  }
};

/// What the kernel of that number has written for the tile.
struct EarlierRows {
  Index kernel;
  const float* data = nullptr;
};

/// The ZPD of each pixel.
struct ZpdView {
  const std::int32_t* data = nullptr;
};

/// The tile's input as it lies, and where its ZPDs go.
struct StoredView {
  const void* data = nullptr;
  /// As in a Tile.
  Index interleave = 1;
  std::int32_t* zpd = nullptr;
};

/// visit_type for kernels.
template <class Visit>
CENTERBURST_TEAM_CODE auto visit_sample_type(SampleType type, const Visit& visit) {
  // clang-format off
  switch (type) {
    case SampleType::uint8: return visit(std::uint8_t{});
    case SampleType::int8: return visit(std::int8_t{});
    case SampleType::uint16: return visit(std::uint16_t{});
    case SampleType::int16: return visit(std::int16_t{});
    case SampleType::uint32: return visit(std::uint32_t{});
    case SampleType::int32: return visit(std::int32_t{});
    case SampleType::uint64: return visit(std::uint64_t{});
    case SampleType::int64: return visit(std::int64_t{});
    case SampleType::float32: return visit(float{});
    case SampleType::float64: break;
  }
  // clang-format on
  return visit(double{});
}

/// Interferograms, and where each one's ZPD and flags go.
struct SampleRows {
  const void* data;
  SampleFormat format;
  int samples;
  Index pixels;
  /// As in a Tile. Kernels take rows in which it is 1.
  Index interleave;
  /// Null before the pixels are binned.
  std::int32_t* zpd;
  /// Null before frames are assembled.
  std::uint32_t* flags;
  /// The number of the first of these pixels.
  Index first = 0;

  [[nodiscard]] Index row_bytes() const { return samples * format.bytes(); }

  /// `count` of the pixels, from `start`, as rows at `place`.
  [[nodiscard]] SampleRows slice(Index start, Index count, const void* place) const {
    const auto from_start = [&](auto* all) { return all != nullptr ? all + start : all; };
    return {place, format, samples, count, 1, from_start(zpd), from_start(flags), first + start};
  }

  [[nodiscard]] SampleRows slice(Index start, Index count) const {
    return slice(start, count, static_cast<const std::byte*>(data) + start * row_bytes());
  }
};

/// The part of a table that a tile needs.
struct TableView {
  struct Axis {
    Divisor pixels;
    Divisor rows;
    unsigned offset = 0;
  };

  TableSlot slot = no_table;
  const void* data = nullptr;
  /// Numbers in a row.
  int width = 0;
  int rank = 0;
  /// The fastest first.
  Registers<Axis, most_pixel_axes> axes = {};

  [[nodiscard]] CENTERBURST_INLINE bool exists() const { return slot != no_table; }

  template <class T>
  [[nodiscard]] CENTERBURST_INLINE const T* row(Index pixel) const {
    auto rest = static_cast<unsigned>(pixel);
    unsigned number = 0;
    unsigned stride = 1;
    CENTERBURST_KEEP_LOOP
    for (int i = 0; i < rank; ++i) {
      number += (rest % axes[i].pixels + axes[i].offset) % axes[i].rows * stride;
      rest = rest / axes[i].pixels;
      stride *= axes[i].rows.value();
    }
    return static_cast<const T*>(data) + Index{number} * width;
  }
};

/// A Gather within one tile.
struct GatherView {
  struct Axis {
    Divisor outputs;
    int inputs;
    int step;
    /// The first input of output 0, which may lie outside the array.
    int first;
    int count;
  };

  /// The inputs of one output pixel.
  struct Members {
    Index first = 0;
    int count = 1;
    Registers<int, most_pixel_axes> counts = {};
    Registers<Index, most_pixel_axes> strides = {};
    /// The one in the middle of the whole reach.
    Index centre = 0;

    /// From one to the next, if they lie along one axis.
    [[nodiscard]] CENTERBURST_INLINE Index stride() const {
      Index found = 0;
      unrolled<most_pixel_axes>([&](int i) { found = counts[i] > 1 ? strides[i] : found; });
      return found;
    }

    CENTERBURST_INLINE Index operator[](int member) const {
      Index pixel = first;
      unrolled<most_pixel_axes>([&](int i) {
        if (counts[i] <= 1) return;
        pixel += member % counts[i] * strides[i];
        member /= counts[i];
      });
      return pixel;
    }
  };

  int rank = 0;
  /// The fastest first.
  Registers<Axis, most_pixel_axes> axes = {};

  [[nodiscard]] CENTERBURST_INLINE Members members(Index pixel) const {
    Members found;
    auto rest = static_cast<unsigned>(pixel);
    Index stride = 1;
    unrolled<most_pixel_axes>([&](int i) {
      if (i >= rank) return;
      const Axis& axis = axes[i];
      const int start = static_cast<int>(rest % axis.outputs) * axis.step + axis.first;
      found.counts[i] = lesser(start + axis.count, axis.inputs) - greater(start, 0);
      found.strides[i] = stride;
      found.first += greater(start, 0) * stride;
      found.centre += (start + axis.count / 2) * stride;
      found.count *= found.counts[i];
      rest = rest / axis.outputs;
      stride *= axis.inputs;
    });
    return found;
  }
};

}  // namespace centerburst
