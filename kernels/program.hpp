#pragma once

#include <optional>
#include <vector>

#include "core/sample_type.hpp"
#include "kernels/gather.hpp"
#include "kernels/op.hpp"

namespace centerburst {

/// A table is what an op needs beside its input: a row of values for each pixel, such as the
/// spectra of a background. It is made before the run, and repeats along every axis.
struct TableLayout {
  /// Among all tables of a plan.
  Index number = 0;
  Shape pixels;
  /// float32 for spectra, float64 for maps, and int32 for ZPDs and flags.
  SampleFormat format;
  Index length;
  /// Where a program uses it; see Program::region.
  Index level = 0;

  [[nodiscard]] Index row_bytes() const { return length * format.bytes(); }
};

/// The ops that a chain of stages is lowered to, with all else that a fast backend needs to know.
/// The stages own what the ops point to.
struct Program {
  SampleFormat format;
  /// In the input, and on even steps of OPD, which the ZPD counts. A laser signal makes them
  /// differ.
  Index samples = 0;
  Index even_samples = 0;
  Saturation saturation;
  std::vector<Op> ops;
  std::vector<TableLayout> tables;
  /// One for each op that crosses pixels, in their order.
  std::vector<Gather> gathers;
  /// Among the pixel axes, and its length in the input.
  std::optional<Index> sweep_axis;
  Index sweeps = 1;
  /// The level at which each pixel has a ZPD.
  Index zpd_level = 0;
  /// Floats that come out for one pixel: two for each bin if they are complex.
  Index output_floats = 0;
  /// How often each transform is run.
  Index passes = 1;

  [[nodiscard]] Index input_bytes() const { return samples * format.bytes(); }
  [[nodiscard]] Index output_bytes() const { return output_floats * size_of<float>; }

  /// How many pixels of the input there are for one of the output, at most.
  [[nodiscard]] Index inputs_per_pixel() const;
  /// Where the op is that takes its samples from a moving scene, or the number of ops.
  [[nodiscard]] Index motion_op() const;
  [[nodiscard]] bool has_motion() const { return motion_op() < std::ssize(ops); }
  /// The pixels that a tile of the output needs at a level, which counts the gathers done so far.
  /// Level 0 is the input.
  [[nodiscard]] Box region(Index level, Box tile) const;
  /// The most pixels in that region, wherever a tile of this extent lies.
  [[nodiscard]] Shape largest_extent(Index level, Shape tile) const;
  [[nodiscard]] Index most_pixels(Index level, const Shape& tile) const {
    return volume(largest_extent(level, tile));
  }
  /// The rows of a table that a tile needs. Along an axis it may reach into the next repeat.
  [[nodiscard]] Box table_part(TableSlot slot, const Box& tile) const;
  [[nodiscard]] Index most_table_bytes(TableSlot slot, const Shape& tile) const;
};

}  // namespace centerburst
