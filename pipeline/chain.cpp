#include "pipeline/chain.hpp"

#include <algorithm>

namespace centerburst {

Part Chain::part() const {
  if (product == Product::noise) return Part::noise;
  return product == Product::phase ? Part::phase : Part::spectra;
}

Index Chain::reference_bytes() const {
  Index peak = 0;
  for (const auto& [name, stage] : stages) peak = std::max(peak, stage->reference_bytes());
  // A stage that crosses pixels keeps its sums while the earlier ones run.
  return peak + (Index{2} * program.format.parts() + 8 * std::ssize(program.gathers)) *
                    std::max(program.samples, program.gathers.empty() ? 0 : longest) *
                    size_of<double>;
}

double Chain::resolution(Index zpd) const {
  return 1 / (static_cast<double>(output.largest_offset(zpd)) * output.opd_step_cm);
}

Box Chain::own_zpds(Box pixels) const {
  if (const auto axis = output.sweep_axis)
    pixels.extent[*axis] = program.region(program.zpd_level, pixels).extent[*axis];
  return pixels;
}

std::vector<std::string> Chain::warnings(Index zpd) const {
  std::vector<std::string> found;
  for (const auto& [name, stage] : stages) {
    if (auto warning = stage->warning(zpd)) found.push_back(std::move(*warning));
  }
  return found;
}

}  // namespace centerburst
