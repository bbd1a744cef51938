#pragma once

#include <string>

#include "core/function_ref.hpp"
#include "core/shape.hpp"

namespace centerburst {

Index volume(const Shape& shape);
Shape without_axis(Shape shape, Index axis);
Shape with_axis(Shape shape, Index axis, Index length);
/// The coordinates of the element that is `offset`-th in row-major order.
Shape unravel(Index offset, const Shape& shape);
/// Without its axes of the length 1.
Shape squeezed(const Shape& shape);
std::string to_string(const Shape& shape);

/// A rectangular part of an array.
struct Box {
  Shape start;
  Shape extent;

  static Box whole(const Shape& shape) { return {Shape(shape.size(), 0), shape}; }

  static Box at(const Shape& point) { return {point, Shape(point.size(), 1)}; }

  bool operator==(const Box&) const = default;

  [[nodiscard]] Box with_whole_axis(Index axis, Index length) const;
  [[nodiscard]] Shape point_at(Index offset) const;
  /// The row-major position of a point among the elements of this box.
  [[nodiscard]] Index offset_of(const Shape& point) const;
};

Box intersect(const Box& a, const Box& b);

/// Visits the points of a box in row-major order.
void for_each_point(const Box& box, FunctionRef<void(const Shape&)> visit);

/// Covers `box` with copies of an array of `shape` that repeats along every axis, and visits the
/// place of each copy.
void for_each_repeat(const Shape& shape, const Box& box, FunctionRef<void(const Box&)> visit);

/// Whether the box is one run of a row-major array of that shape.
bool is_contiguous(const Box& box, const Shape& shape);

/// Elements that are adjacent both in a source and in a target array.
struct ContiguousRun {
  Index source;
  Index target;
  Index length;
};

/// Visits the longest runs in which `source` and `target`, each stored row-major, overlap.
void for_each_run(const Box& source, const Box& target,
                  FunctionRef<void(const ContiguousRun&)> visit);

/// Copies the elements that two such arrays have in common.
void copy_overlap(const Box& source, const void* from, const Box& target, void* to,
                  Index element_bytes);

/// Fills `target` from an array of `shape` that repeats along every axis.
void copy_repeated(const Shape& shape, const void* from, const Box& target, void* to,
                   Index element_bytes);

/// An array cut into equal cells; those at the far edges are clipped.
class Grid {
 public:
  Grid(Shape shape, Shape cell);

  [[nodiscard]] Index size() const { return volume(counts_); }
  [[nodiscard]] const Shape& cell() const { return cell_; }
  [[nodiscard]] Box operator[](Index number) const;
  /// Visits the numbers of the cells that `box` touches, in ascending order.
  void for_each_touched(const Box& box, FunctionRef<void(Index)> visit) const;

 private:
  Shape shape_;
  Shape cell_;
  Shape counts_;
};

/// The largest cell of at most `target` elements, but at least one `granule`, that is made of whole
/// granules. It grows along the fastest axes first, which keeps its runs long.
Shape grow_cell(const Shape& shape, const Shape& granule, Index target);

}  // namespace centerburst
