#include "pipeline/overlap.hpp"

#include <algorithm>

namespace centerburst {

Shape side_against_overlap(const CubePlan& plan, FunctionRef<bool(const Shape&)> fits) {
  constexpr Index overlaps_per_side = 8;
  Shape side(plan.output.pixels.size(), 1);
  for (const Gather& gather : plan.program.gathers) {
    for (std::size_t axis = 0; axis < side.size(); ++axis)
      side[axis] = std::max(side[axis],
                            overlaps_per_side * (gather.axes[axis].count - gather.axes[axis].step));
  }
  std::ranges::transform(side, plan.output.pixels, side.begin(), std::ranges::min);
  while (volume(side) > 1 && !fits(side)) {
    // Of the axes, the one whose halving adds the least to the input for each pixel.
    const auto halved = [&](Index axis) {
      return with_axis(without_axis(side, axis), axis, ceil_div(side[axis], 2));
    };
    std::vector<std::pair<double, Index>> costs;
    for (Index axis = 0; axis < std::ssize(side); ++axis) {
      if (side[axis] > 1)
        costs.emplace_back(static_cast<double>(plan.program.most_pixels(0, halved(axis))) /
                               static_cast<double>(volume(halved(axis))),
                           axis);
    }
    side = halved(std::ranges::min(costs).second);
  }
  return side;
}

}  // namespace centerburst
