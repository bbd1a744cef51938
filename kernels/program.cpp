#include "kernels/program.hpp"

#include <algorithm>

namespace centerburst {

Index Program::inputs_per_pixel() const {
  Index count = 1;
  for (const Gather& gather : gathers) {
    for (const Gather::Reach& reach : gather.axes) count *= reach.step;
  }
  return count;
}

Index Program::motion_op() const {
  const auto moves = [](const Op& op) {
    return std::holds_alternative<op::Assemble>(op) || std::holds_alternative<op::Steady>(op);
  };
  return std::ranges::find_if(ops, moves) - ops.begin();
}

Box Program::region(Index level, Box tile) const {
  return trace_back(std::span(gathers).subspan(level), tile);
}

Shape Program::largest_extent(Index level, Shape tile) const {
  for (Index i = std::ssize(gathers) - 1; i >= level; --i) tile = gathers[i].largest_need(tile);
  return tile;
}

Box Program::table_part(TableSlot slot, const Box& tile) const {
  const TableLayout& table = tables[slot];
  Box part = region(table.level, tile);
  for (std::size_t axis = 0; axis < part.start.size(); ++axis) {
    if (part.extent[axis] < table.pixels[axis]) continue;
    part.start[axis] = 0;
    part.extent[axis] = table.pixels[axis];
  }
  return part;
}

Index Program::most_table_bytes(TableSlot slot, const Shape& tile) const {
  const TableLayout& table = tables[slot];
  return std::min(most_pixels(table.level, tile), volume(table.pixels)) * table.row_bytes();
}

}  // namespace centerburst
