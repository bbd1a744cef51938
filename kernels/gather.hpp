#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/flight.hpp"

namespace centerburst {

/// How an op that crosses pixels makes each of its output pixels from a box of its input's.
struct Gather {
  /// Along one axis, output pixel c takes `count` pixels from c * step + first.
  struct Reach {
    Index step = 1;
    Index first = 0;
    Index count = 1;
    /// If set, there are so many output pixels, each of which takes `step` of all `count`, in
    /// turns.
    Index turns = 0;
  };

  /// Takes each pixel as it is, until `axes` says otherwise.
  explicit Gather(const Shape& pixels) : input(pixels), axes(pixels.size()) {}

  explicit Gather(std::shared_ptr<const Flight> path);

  [[nodiscard]] Shape output() const;
  /// The input pixels from which a box of output pixels is made. The whole output takes the whole
  /// input, so that an array in memory can be used as it lies.
  [[nodiscard]] Box needs(const Box& output) const;
  /// The largest extent of those, wherever a box of this extent lies.
  [[nodiscard]] Shape largest_need(Shape extent) const;

  Shape input;
  /// With a flight, these only say how much neighbouring outputs overlap.
  std::vector<Reach> axes;
  std::shared_ptr<const Flight> flight;
};

/// The pixels before the first of `gathers` from which a box after the last is made.
Box trace_back(std::span<const Gather> gathers, Box output);

}  // namespace centerburst
