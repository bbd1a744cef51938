#include "tests/support/recipes.hpp"

#include <cmath>

#include "core/random.hpp"

namespace centerburst::test {

Recipe recipe_for(const std::string& stages, const std::vector<std::string>& overrides) {
  return {"instrument: {opd_step_cm: 1.25e-4}\nstages: [" + stages + "]", overrides};
}

std::vector<std::uint16_t> counts(const Shape& shape, Index opd_axis, std::uint64_t seed) {
  std::vector<std::uint16_t> values(volume(shape));
  for (Index i = 0; i < std::ssize(values); ++i) {
    const bool is_burst = unravel(i, shape)[opd_axis] == shape[opd_axis] / 4;
    values[i] = static_cast<std::uint16_t>((is_burst ? 9000 : 1000) + random_bits(seed, i) % 200);
  }
  return values;
}

std::vector<float> restored(const Recipe& recipe, const ConstArray& input,
                            const Execution& execution) {
  const Plan plan(recipe, input.layout(), execution);
  const Layout& layout = plan.products().spectra;
  std::vector<float> spectra(layout.count() * layout.format.parts());
  Runner(plan).run(input, {{spectra.data(), layout.format, layout.shape}});
  return spectra;
}

double relative_distance(const std::vector<float>& found, const std::vector<float>& expected) {
  double error = found.size() == expected.size() ? 0 : INFINITY;
  double norm = 0;
  for (std::size_t i = 0; i < std::min(found.size(), expected.size()); ++i) {
    error += std::pow(found[i] - expected[i], 2);
    norm += std::pow(expected[i], 2);
  }
  return std::sqrt(error / norm);
}

}  // namespace centerburst::test
