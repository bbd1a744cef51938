#pragma once

#include <functional>
#include <vector>

#include "core/box.hpp"

namespace centerburst {

/// Boxes in an order. They are made as they are asked for, since there may be millions.
struct BoxList {
  Index count;
  std::function<Box(Index number)> at;
  /// None is larger.
  Shape extent;

  /// The pixels at those positions, of which there are some.
  static BoxList of_pixels(const std::vector<Shape>& positions) {
    return {std::ssize(positions), [=](Index number) { return Box::at(positions[number]); },
            Shape(positions.front().size(), 1)};
  }

  /// The parts of `region` in those cells of a grid.
  static BoxList of_cells(const Grid& grid, std::vector<Index> cells, const Box& region) {
    Shape extent = grid.cell();
    std::ranges::transform(extent, region.extent, extent.begin(), std::ranges::min);
    const Index count = std::ssize(cells);
    return {count,
            [=, cells = std::move(cells)](Index number) {
              return intersect(grid[cells[number]], region);
            },
            extent};
  }

  /// The same for all that it touches.
  static BoxList covering(const Box& region, const Grid& grid) {
    std::vector<Index> cells;
    grid.for_each_touched(region, [&](Index cell) { cells.push_back(cell); });
    return of_cells(grid, std::move(cells), region);
  }
};

}  // namespace centerburst
