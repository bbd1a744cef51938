#include "kernels/gather.hpp"

#include <algorithm>

namespace centerburst {

Gather::Gather(std::shared_ptr<const Flight> path) : Gather(path->detector.pixels) {
  flight = std::move(path);
  const Shape counts = flight->largest_need(Shape(input.size(), 1));
  for (std::size_t axis = 0; axis < axes.size(); ++axis) axes[axis].count = counts[axis];
}

Shape Gather::output() const {
  Shape shape = input;
  if (flight) shape[flight->detector.frame_axis] = flight->lines;
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    shape[axis] = axes[axis].turns > 0 ? axes[axis].turns : ceil_div(shape[axis], axes[axis].step);
  return shape;
}

Box Gather::needs(const Box& output) const {
  if (output.extent == this->output()) return Box::whole(input);
  if (flight) return flight->needs(output);
  Box box = output;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const auto [step, first, count, turns] = axes[axis];
    box.start[axis] = turns > 0 ? 0 : output.start[axis] * step + first;
    box.extent[axis] = (output.extent[axis] - 1) * step + count;
  }
  return intersect(box, Box::whole(input));
}

Shape Gather::largest_need(Shape extent) const {
  if (extent == output()) return input;
  if (flight) return flight->largest_need(extent);
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    extent[axis] = std::min((extent[axis] - 1) * axes[axis].step + axes[axis].count, input[axis]);
  return extent;
}

Box trace_back(std::span<const Gather> gathers, Box output) {
  for (Index i = std::ssize(gathers) - 1; i >= 0; --i) output = gathers[i].needs(output);
  return output;
}

}  // namespace centerburst
