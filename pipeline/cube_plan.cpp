#include "pipeline/cube_plan.hpp"

#include <algorithm>

namespace centerburst {

Index CubePlan::reference_bytes() const {
  Index peak = 0;
  for (const auto& stage : stages) peak = std::max(peak, stage->reference_bytes());
  // A stage that crosses pixels keeps its sums while the earlier ones run.
  return peak + (Index{2} * program.format.parts() + 8 * std::ssize(program.gathers)) *
                    std::max(program.samples, program.gathers.empty() ? 0 : longest) *
                    size_of<double>;
}

double CubePlan::resolution(Index zpd) const {
  return 1 / (static_cast<double>(output.largest_offset(zpd)) * output.opd_step_cm);
}

Box CubePlan::own_zpds(Box tile) const {
  if (const auto axis = output.sweep_axis)
    tile.extent[*axis] = program.region(program.zpd_level, tile).extent[*axis];
  return tile;
}

std::vector<std::string> CubePlan::warnings(Index zpd) const {
  std::vector<std::string> found;
  for (const auto& stage : stages) {
    if (auto warning = stage->warning(zpd)) found.push_back(std::move(*warning));
  }
  return found;
}

}  // namespace centerburst
