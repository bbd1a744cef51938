#include "core/box.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <utility>

#include "core/prefetch.hpp"

namespace centerburst {

Index volume(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>());
}

Shape without_axis(Shape shape, Index axis) {
  std::shift_left(shape.begin() + axis, shape.end(), 1);
  shape.pop_back();
  return shape;
}

Shape with_axis(Shape shape, Index axis, Index length) {
  shape.push_back(length);
  std::rotate(shape.begin() + axis, shape.end() - 1, shape.end());
  return shape;
}

Shape unravel(Index offset, const Shape& shape) {
  Shape point(shape.size());
  for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    point[axis] = offset % shape[axis];
    offset /= shape[axis];
  }
  return point;
}

Shape squeezed(const Shape& shape) {
  Shape rest;
  std::ranges::remove_copy(shape, std::back_inserter(rest), 1);
  return rest;
}

std::string to_string(const Shape& shape) { return fmt::format("{}", fmt::join(shape, " x ")); }

Box Box::with_whole_axis(Index axis, Index length) const {
  return {with_axis(start, axis, 0), with_axis(extent, axis, length)};
}

Shape Box::point_at(Index offset) const {
  Shape point = unravel(offset, extent);
  std::ranges::transform(point, start, point.begin(), std::plus<>());
  return point;
}

Index Box::offset_of(const Shape& point) const {
  Index offset = 0;
  for (Index axis = 0; axis < std::ssize(point); ++axis) {
    offset = offset * extent[axis] + point[axis] - start[axis];
  }
  return offset;
}

Box intersect(const Box& a, const Box& b) {
  Box common = a;
  for (Index axis = 0; axis < std::ssize(a.start); ++axis) {
    const Index end = std::min(a.start[axis] + a.extent[axis], b.start[axis] + b.extent[axis]);
    common.start[axis] = std::max(a.start[axis], b.start[axis]);
    common.extent[axis] = std::max<Index>(end - common.start[axis], 0);
  }
  return common;
}

namespace {

/// Steps `point` through the first `axes` axes of `box` like an odometer; false after the last.
bool advance(Shape& point, const Box& box, Index axes) {
  for (Index axis = axes - 1; axis >= 0; --axis) {
    if (++point[axis] < box.start[axis] + box.extent[axis]) return true;
    point[axis] = box.start[axis];
  }
  return false;
}

Box touched_cells(const Shape& cell, const Box& box) {
  Box touched = box;
  for (Index axis = 0; axis < std::ssize(cell); ++axis) {
    touched.start[axis] = box.start[axis] / cell[axis];
    touched.extent[axis] =
        ceil_div(box.start[axis] + box.extent[axis], cell[axis]) - touched.start[axis];
  }
  return touched;
}

}  // namespace

void for_each_point(const Box& box, FunctionRef<void(const Shape&)> visit) {
  Shape point = box.start;
  do {
    visit(point);
  } while (advance(point, box, std::ssize(point)));
}

void for_each_repeat(const Shape& shape, const Box& box, FunctionRef<void(const Box&)> visit) {
  for_each_point(touched_cells(shape, box), [&](Shape start) {
    std::ranges::transform(start, shape, start.begin(), std::multiplies<>());
    visit({start, shape});
  });
}

bool is_contiguous(const Box& box, const Shape& shape) {
  const Index* outer = std::ranges::find_if(box.extent, [](Index length) { return length > 1; });
  return outer == box.extent.end() ||
         std::equal(outer + 1, box.extent.end(), shape.begin() + (outer + 1 - box.extent.begin()));
}

void for_each_run(const Box& source, const Box& target,
                  FunctionRef<void(const ContiguousRun&)> visit) {
  const Box common = intersect(source, target);
  if (volume(common.extent) == 0) return;

  Index outer_axes = std::ssize(common.extent);
  Index length = 1;
  while (outer_axes > 0) {
    const Index extent = common.extent[--outer_axes];
    length *= extent;
    if (extent != source.extent[outer_axes] || extent != target.extent[outer_axes]) break;
  }
  Shape point = common.start;
  do {
    visit({source.offset_of(point), target.offset_of(point), length});
  } while (advance(point, common, outer_axes));
}

void copy_overlap(const Box& source, const void* from, const Box& target, void* to,
                  Index element_bytes) {
  // Short runs far apart defeat the processor's prefetcher. They mostly lie at even distances, so
  // one of those still to come is fetched while each is copied.
  constexpr Index runs_ahead = 4;
  constexpr Index longest_fetched = 4 * kibibyte;
  std::optional<ContiguousRun> last;
  for_each_run(source, target, [&](const ContiguousRun& run) {
    const Index bytes = run.length * element_bytes;
    const auto* in = static_cast<const std::byte*>(from) + run.source * element_bytes;
    auto* out = static_cast<std::byte*>(to) + run.target * element_bytes;
    if (last && bytes <= longest_fetched) {
      prefetch_bytes(in + runs_ahead * (run.source - last->source) * element_bytes, bytes);
      prefetch_bytes(out + runs_ahead * (run.target - last->target) * element_bytes, bytes);
    }
    last = run;
    std::memcpy(out, in, bytes);
  });
}

void copy_repeated(const Shape& shape, const void* from, const Box& target, void* to,
                   Index element_bytes) {
  for_each_repeat(shape, target,
                  [&](const Box& copy) { copy_overlap(copy, from, target, to, element_bytes); });
}

Grid::Grid(Shape shape, Shape cell) : shape_(shape), cell_(cell), counts_(shape_.size()) {
  std::ranges::transform(shape_, cell_, counts_.begin(), ceil_div);
}

Box Grid::operator[](Index number) const {
  Box box{unravel(number, counts_), cell_};
  std::ranges::transform(box.start, cell_, box.start.begin(), std::multiplies<>());
  return intersect(box, Box::whole(shape_));
}

void Grid::for_each_touched(const Box& box, FunctionRef<void(Index)> visit) const {
  const Box all = Box::whole(counts_);
  for_each_point(touched_cells(cell_, box), [&](const Shape& cell) { visit(all.offset_of(cell)); });
}

Shape grow_cell(const Shape& shape, const Shape& granule, Index target) {
  Shape cell = granule;
  for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    const Index room = std::max<Index>(target / volume(cell), 1);
    const Index granules = ceil_div(shape[axis], granule[axis]);
    // Equal shares, so that the last cell along the axis is no sliver.
    const Index share = ceil_div(granules, ceil_div(granules, room));
    cell[axis] = std::min(shape[axis], share * granule[axis]);
    if (cell[axis] < shape[axis]) break;
  }
  return cell;
}

}  // namespace centerburst
