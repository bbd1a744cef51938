#include "pipeline/plan.hpp"

#include <algorithm>

namespace centerburst {

Plan::Plan(const Config& config, SampleType sample_type, Index samples)
    : output_{.length = samples, .opd_step_cm = config.opd_step_cm()} {
  for (const auto& [type, options] : config.stages) {
    stages_.push_back(type->make(options, output_));
    stages_.back()->lower(program_.ops);
  }
  program_.sample_type = sample_type;
  program_.samples = samples;
  program_.output_floats = output_.length * (output_.is_complex ? 2 : 1);
  program_.passes = config.run.get<Index>("fft_passes");
}

Index Plan::reference_bytes() const {
  Index peak = 0;
  for (const auto& stage : stages_) peak = std::max(peak, stage->reference_bytes());
  return peak + program_.samples * size_of<double>;
}

double Plan::resolution(Index zpd) const {
  const Index long_wing = Wings(program_.samples, zpd).long_wing;
  const Index reach = std::min(long_wing, output_.window_half_width.value_or(long_wing));
  return 1 / (static_cast<double>(reach) * output_.opd_step_cm);
}

std::vector<std::string> Plan::warnings(Index zpd) const {
  std::vector<std::string> found;
  for (const auto& stage : stages_) {
    if (auto warning = stage->warning(zpd)) found.push_back(std::move(*warning));
  }
  return found;
}

}  // namespace centerburst
