#pragma once

#include <string>
#include <vector>

#include "centerburst/plan.hpp"
#include "core/box.hpp"

namespace centerburst::test {

inline constexpr const char* usual_stages = "dc_removal, apodization, phase_correction, fft";

/// `stages` is a YAML list without its brackets.
Recipe recipe_for(const std::string& stages, const std::vector<std::string>& overrides = {});

/// Seeded noise, with a burst a quarter of the way along `opd_axis`.
std::vector<std::uint16_t> counts(const Shape& shape, Index opd_axis, std::uint64_t seed = 1);

/// The spectra, from arrays in host memory.
std::vector<float> restored(const Recipe& recipe, const ConstArray& input,
                            const Execution& execution);

/// The norm of the difference, over that of `expected`.
double relative_distance(const std::vector<float>& found, const std::vector<float>& expected);

}  // namespace centerburst::test
