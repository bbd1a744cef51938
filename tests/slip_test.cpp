// Slips and the uncertainty, through each interface of the library.

#include "centerburst/centerburst.h"
#include "centerburst/centerburst.hpp"
#include "tests/support/executions.hpp"
#include "tests/support/recipes.hpp"
#include "tests/support/thermal_views.hpp"

namespace centerburst::test {
namespace {

void expect_the_slips(const float* found) {
  for (std::size_t sweep = 0; sweep < ThermalViews::slips.size(); ++sweep)
    EXPECT_NEAR(found[sweep], ThermalViews::slips[sweep], 1e-3);
}

class Slips : public OnEveryExecution {};
ON_EVERY_EXECUTION(Slips);

TEST_P(Slips, AreUndoneAnewInEachRun) {
  const ThermalViews views;
  const Shape shape(views.shape);
  const Plan plan(views.recipe(false), in(views.slipped, shape).layout(), execution());
  Runner runner(plan, GetParam().memory);
  const Shape result(plan.products().spectra.shape);
  std::vector<float> spectra(volume(result));
  std::vector<float> uncertainty(volume(result), -1);
  std::vector<float> slips(4, -1);
  const Results results{.spectra = out(spectra, result),
                        .uncertainty = out(uncertainty, result),
                        .slips = out(slips, {4})};

  runner.run(in(views.slipped, shape), results);
  expect_the_slips(finished(slips).data());
  const std::vector<float> mended = finished(spectra);
  for (std::size_t i = 0; i < mended.size(); ++i) {
    const double sigma = plan.products().axis[i % plan.products().axis.size()];
    const auto planck = [&](double kelvin) {
      return 1.191042972e-8 * std::pow(sigma, 3) / std::expm1(1.438776877 * sigma / kelvin);
    };
    EXPECT_NEAR(mended[i], 0.4 * planck(330) + 0.6 * planck(280), 1e-5);
    EXPECT_NEAR(finished(uncertainty)[i], 0, 1e-5);
  }

  runner.run(in(views.aligned, shape), results);
  EXPECT_EQ(finished(slips), std::vector<float>(4, 0));
  EXPECT_LT(relative_distance(finished(spectra), mended), 1e-4);
}

TEST(Slip, ReachesTheCInterface) {
  ThermalViews views;
  const auto array_of = [](std::vector<float>& values) {
    return centerburst_array{values.data(), CENTERBURST_FLOAT32, 0, CENTERBURST_HOST, 3,
                             {4, 3, 256}};
  };
  const centerburst_array input = array_of(views.slipped);
  const centerburst_array hot = array_of(views.hot);
  const centerburst_array cold = array_of(views.cold);
  centerburst_recipe* recipe = nullptr;
  centerburst_plan* plan = nullptr;
  centerburst_runner* runner = nullptr;
  centerburst_recipe_create(views.recipe(false).config.c_str(), &recipe);
  centerburst_recipe_add_source(recipe, "array 1", &hot);
  centerburst_recipe_add_source(recipe, "array 2", &cold);
  ASSERT_EQ(centerburst_plan_create(recipe, &input, nullptr, &plan), CENTERBURST_OK)
      << centerburst_last_error();
  centerburst_runner_create(plan, CENTERBURST_HOST, &runner);
  centerburst_products products{};
  centerburst_sweep_results more{};
  centerburst_plan_products(plan, &products);
  centerburst_plan_sweep_layouts(plan, &more);
  EXPECT_EQ(more.uncertainty.rank, 2);
  std::vector<float> spectra(views.slipped.size());
  std::vector<float> slips(more.slips.shape[0]);
  products.layouts.spectra.data = spectra.data();
  more.slips.data = slips.data();
  EXPECT_EQ(
      centerburst_runner_run_with_sweep_results(runner, &input, &products.layouts, &more, nullptr),
      CENTERBURST_OK);
  expect_the_slips(slips.data());
  centerburst_runner_destroy(runner);
  centerburst_plan_destroy(plan);
  centerburst_recipe_destroy(recipe);
}

TEST(Slip, IsDeliveredWithALiveCube) {
  ThermalViews views;
  for (std::vector<float>* values : {&views.hot, &views.cold, &views.slipped}) {
    const std::vector<float> by_pixel = *values;
    for (Index i = 0; i < std::ssize(by_pixel); ++i)
      (*values)[i / 768 * 768 + i % 256 * 3 + i / 256 % 3] = by_pixel[i];
  }
  Recipe recipe = views.recipe(false, {.sweep_directions = 2});
  recipe.sources = {{"array 1", {views.hot.data(), {4, 256, 3}}},
                    {"array 2", {views.cold.data(), {4, 256, 3}}}};
  int cubes = 0;
  Live live(recipe, {{SampleType::float32}, {3}}, {.frames = 256, .sweeps = 4},
            [&](const Delivery& cube) {
              ASSERT_TRUE(cube.uncertainty && cube.slips);
              expect_the_slips(static_cast<const float*>(cube.slips->data()));
              ++cubes;
            });
  for (int cube = 0; cube < 2; ++cube) live.push({views.slipped.data(), {1024, 3}});
  live.finish();
  EXPECT_EQ(cubes, 2);
}

}  // namespace
}  // namespace centerburst::test
