// Gives the absorbance of a cube in memory, with a stage of our own in the chain.

#include <centerburst/centerburst.hpp>
#include <cmath>
#include <cstdio>
#include <numbers>

namespace cb = centerburst;

namespace {

constexpr std::int64_t side = 16;
constexpr std::int64_t samples = 1024;
constexpr double step_cm = 1.25e-4;

/// A band around 2000 cm-1, of which the share `transmitted` comes through.
std::vector<float> interferograms(std::int64_t pixels, double transmitted) {
  std::vector<float> cube(pixels * samples);
  for (std::size_t i = 0; i < cube.size(); ++i) {
    const double opd_cm = (static_cast<double>(i % samples) - 200) * step_cm;
    cube[i] = static_cast<float>(9000 + 5000 * transmitted * std::exp(-std::pow(opd_cm / 1e-3, 2)) *
                                            std::cos(2 * std::numbers::pi * 2000 * opd_cm));
  }
  return cube;
}

void to_milli(const cb::StageView& view) {
  std::int64_t count = 1;
  for (const std::int64_t length : view.values.shape()) count *= length;
  for (float& value : std::span(static_cast<float*>(view.values.data()), count)) value *= 1000;
}

}  // namespace

int main() try {
  const std::vector<float> background = interferograms(1, 1);
  const std::vector<float> cube = interferograms(side * side, 0.5);
  const cb::ConstArray input(cube.data(), {side, side, samples});

  const cb::Recipe recipe = cb::make_recipe(
      {.opd_step_cm = step_cm},
      {cb::stage::DcRemoval{}, cb::stage::Apodization{.window = cb::WindowKind::norton_beer_medium},
       cb::stage::PhaseCorrection{}, cb::stage::Fft{.zero_fill = 2},
       cb::stage::Crop{.min = 1800, .max = 2200},
       cb::stage::Ratio{.background = {background.data(), {samples}}}, to_milli});
  const cb::Plan plan(recipe, input.layout());
  cb::Runner runner(plan);

  const cb::Products& products = plan.products();
  std::vector<float> spectra(products.spectra.count());
  runner.run(input, {.spectra = {spectra.data(), products.spectra.shape}});

  const std::size_t bin = products.axis.size() / 2;
  std::printf("%.1f milli-absorbance at %.0f cm-1\n", spectra[bin], products.axis[bin]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
