#pragma once

#include <optional>

#include "core/array_info.hpp"
#include "core/options.hpp"

namespace centerburst {

/// How a source lines up with the input, which tells how to cut a part out of both.
struct SourceFit {
  enum class Kind { interferograms, map, paths_of_input, paths_of_source };

  Kind kind;
  /// As Geometry::fit_source gives it.
  Shape shape;
  /// The gathers after which its pixels are those of the chain.
  Index level = 0;

  [[nodiscard]] bool holds_paths() const {
    return kind == Kind::paths_of_input || kind == Kind::paths_of_source;
  }
};

/// A stored cube seen as pixels, each with an interferogram along the OPD axis.
struct Geometry {
  /// Checks the axes that the config names, and the number of samples.
  Geometry(const ArrayInfo& cube, const Options& input, const Options& instrument);

  /// The samples of a box of pixels, as a box of the cube.
  [[nodiscard]] Box samples_of(const Box& pixels) const {
    return pixels.with_whole_axis(opd_axis, samples);
  }

  /// The cube's axis that a pixel axis is.
  [[nodiscard]] Index stored_axis(Index axis) const { return axis < opd_axis ? axis : axis + 1; }

  /// Tile::interleave for the pixels of a box of that extent.
  [[nodiscard]] Index interleave(const Shape& extent) const {
    return volume({extent.begin() + opd_axis, extent.end()});
  }

  /// A source's shape with the cube's rank, each axis that it leaves out having the length 1. It is
  /// refused unless its lengths divide those of `pixels`, and its OPD axis has one of
  /// `opd_lengths`. With `any_sweeps`, their number is free.
  [[nodiscard]] Shape fit_source(const Options& source, const ArrayInfo& array, const Shape& pixels,
                                 const std::vector<Index>& opd_lengths,
                                 bool any_sweeps = false) const;

  Index opd_axis;
  Index samples;
  Shape pixel_shape;
  /// These are counted among the pixel axes.
  std::optional<Index> sweep_axis;
  std::optional<Index> frame_axis;
  /// `input.sweep_directions`, but no more than there are sweeps.
  std::optional<Index> directions;
};

}  // namespace centerburst
