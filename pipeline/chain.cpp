#include "pipeline/chain.hpp"

#include <algorithm>

#include "stages/reference_dft.hpp"

namespace centerburst {

bool Chain::has_stage(std::string_view name) const {
  return std::ranges::count(stages, name, &Link::name) > 0;
}

bool Chain::searches_zpd() const {
  const auto* find = find_op<op::FindZpd>();
  return find != nullptr && find->first < find->last && !find->given.exists();
}

Part Chain::part() const {
  if (product == Product::noise) return Part::noise;
  if (product == Product::uncertainty) return Part::uncertainty;
  return product == Product::phase ? Part::phase : Part::spectra;
}

Index Chain::reference_bytes() const {
  // The samples and a phase segment; after `fft`, complex bins and the two bounds of each.
  Index pixel_values = Index{2} * program.format.parts() * program.samples;
  Index peak = 0;
  for (const auto& [name, stage] : stages) {
    peak = std::max(peak, pixel_values * size_of<double> + stage->reference_bytes());
    if (name == "fft") pixel_values = 4 * longest;
  }
  // A stage that crosses pixels keeps its sums while the earlier ones run.
  const Index sums = 8 * std::ssize(program.gathers) * std::max(program.samples, longest);
  const Index tables = output.bins ? ReferenceDft::table_bytes(output.bins->transform_length) : 0;
  return peak + sums * size_of<double> + tables;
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
