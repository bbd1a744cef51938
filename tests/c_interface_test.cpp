#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numeric>
#include <span>

#include "centerburst/centerburst.h"
#include "tests/support/recipes.hpp"

namespace centerburst::test {
namespace {

void expect_status(centerburst_status found, centerburst_status status, const char* words) {
  EXPECT_EQ(found, status);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, centerburst_last_error());
}

class CInterface : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(centerburst_recipe_create(recipe_for(usual_stages).config.c_str(), &recipe),
              CENTERBURST_OK);
  }

  void TearDown() override {
    centerburst_runner_destroy(runner);
    centerburst_plan_destroy(plan);
    centerburst_recipe_destroy(recipe);
  }

  void prepare() {
    ASSERT_EQ(centerburst_plan_create(recipe, &input, nullptr, &plan), CENTERBURST_OK)
        << centerburst_last_error();
    ASSERT_EQ(centerburst_runner_create(plan, CENTERBURST_HOST, &runner), CENTERBURST_OK);
    ASSERT_EQ(centerburst_plan_products(plan, &products), CENTERBURST_OK);
    results = products.layouts;
    results.spectra.data = spectra.data();
  }

  centerburst_status run() { return centerburst_runner_run(runner, &input, &results, nullptr); }

  std::vector<std::uint16_t> samples = counts({4, 64}, 1);
  std::vector<float> spectra = std::vector<float>(4 * Index{33});
  centerburst_array input{samples.data(), CENTERBURST_UINT16, 0, CENTERBURST_HOST, 2, {4, 64}};
  centerburst_recipe* recipe = nullptr;
  centerburst_plan* plan = nullptr;
  centerburst_runner* runner = nullptr;
  centerburst_products products{};
  centerburst_results results{};
};

TEST_F(CInterface, GivesWhatTheCppOneDoes) {
  prepare();
  std::vector<std::int32_t> zpd(4);
  results.zpd.data = zpd.data();
  ASSERT_EQ(run(), CENTERBURST_OK);
  EXPECT_EQ(spectra, restored(recipe_for(usual_stages), {samples.data(), {4, 64}}, {}));
  EXPECT_EQ(zpd, std::vector<std::int32_t>(4, 16));
  EXPECT_DOUBLE_EQ(products.axis[32], 4000);
  EXPECT_EQ(products.layouts.noise.rank, -1);
}

TEST_F(CInterface, GivesTheChecksAndCanFailOnThem) {
  for (Index i = 0; i < std::ssize(samples); ++i) samples[i] = static_cast<std::uint16_t>(i % 64);
  prepare();
  ASSERT_EQ(run(), CENTERBURST_OK);
  centerburst_checks checks{};
  ASSERT_EQ(centerburst_runner_checks(runner, &checks), CENTERBURST_OK);
  std::map<std::string, centerburst_check> by_name;
  for (const centerburst_check& check : std::span(checks.entries, checks.count))
    by_name[check.name] = check;
  EXPECT_EQ(by_name.at("centre_burst").status, CENTERBURST_FAILED);
  EXPECT_EQ(by_name.at("centre_burst").value, 1);
  EXPECT_EQ(by_name.at("clipping").status, CENTERBURST_SKIPPED);
  EXPECT_TRUE(std::isnan(by_name.at("clipping").value));

  centerburst_runner_destroy(runner);
  centerburst_plan_destroy(plan);
  centerburst_recipe_set(recipe, "run.on_warning=fail");
  prepare();
  expect_status(run(), CENTERBURST_ERROR_CHECK, "no centre burst stands out in 4 of 4 pixels");
}

TEST_F(CInterface, ValidatesOnRequestAndWarns) {
  prepare();
  const auto run_validating = [&] {
    centerburst_runner_destroy(runner);
    centerburst_plan_destroy(plan);
    centerburst_plan_create_validating(recipe, &input, nullptr, CENTERBURST_VALIDATE_ALL, &plan);
    centerburst_runner_create(plan, CENTERBURST_HOST, &runner);
    return run();
  };
  ASSERT_EQ(run_validating(), CENTERBURST_OK);
  centerburst_validation validation{};
  ASSERT_EQ(centerburst_runner_validation(runner, &validation), CENTERBURST_OK);
  EXPECT_EQ(validation.mode, CENTERBURST_VALIDATE_ALL);
  EXPECT_EQ(validation.pixels, 4);
  centerburst_warnings warnings{};
  ASSERT_EQ(centerburst_runner_warnings(runner, &warnings), CENTERBURST_OK);
  ASSERT_EQ(warnings.count, 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "half-width of 47", warnings.texts[0]);

  centerburst_recipe_set(recipe, "run.tolerance=1e-10");
  expect_status(run_validating(), CENTERBURST_ERROR_VALIDATION, "validation failed");
}

TEST_F(CInterface, TakesSourcesAndCallbacks) {
  centerburst_recipe_set(
      recipe, "stages=[phase_correction, fft, ratio: {background: own}, callback: {name: look}]");
  centerburst_recipe_add_source(recipe, "own", &input);
  const auto look = [](const centerburst_stage_view* view, void* answer) {
    for (Index pixel = 0; pixel < view->values.shape[0]; ++pixel) {
      float* spectrum = static_cast<float*>(view->values.data) + 33 * pixel;
      spectrum[0] += static_cast<float>(100 * (view->origin[0] + pixel) + view->zpd[pixel]);
    }
    return *static_cast<std::int32_t*>(answer);
  };
  std::int32_t answer = 0;
  centerburst_recipe_add_callback(recipe, "look", look, &answer);
  prepare();
  ASSERT_EQ(run(), CENTERBURST_OK);
  EXPECT_NEAR(spectra[3 * Index{33}], 316, 1e-4);
  centerburst_runner_set_progress(
      runner, [](double /*fraction*/, void* /*user*/) { return 1; }, nullptr);
  expect_status(run(), CENTERBURST_CANCELLED, "cancelled");
  answer = 5;
  expect_status(run(), CENTERBURST_CANCELLED, "returned 5");
}

TEST_F(CInterface, TurnsMistakesIntoStatuses) {
  prepare();
  const centerburst_array good = input;
  const auto with = [&](auto centerburst_array::*field, auto value) {
    input = good;
    input.*field = value;
    return run();
  };
  expect_status(with(&centerburst_array::data, nullptr), CENTERBURST_ERROR_INPUT, "null");
  expect_status(with(&centerburst_array::type, 99), CENTERBURST_ERROR_INPUT, "unknown type");
  expect_status(with(&centerburst_array::rank, 9), CENTERBURST_ERROR_INPUT, "rank");
  expect_status(with(&centerburst_array::rank, 1), CENTERBURST_ERROR_INPUT, "must be 4 x 64");
  expect_status(with(&centerburst_array::memory, CENTERBURST_DEVICE), CENTERBURST_ERROR_INPUT,
                "host memory");
  expect_status(centerburst_runner_run(nullptr, &good, &results, nullptr), CENTERBURST_ERROR_INPUT,
                "null");
  expect_status(centerburst_runner_run(runner, &good, nullptr, nullptr), CENTERBURST_ERROR_INPUT,
                "null");
  expect_status(centerburst_recipe_create(nullptr, nullptr), CENTERBURST_ERROR_INPUT, "null");
  centerburst_plan* other = plan;
  const centerburst_execution unknown{7, 0};
  expect_status(centerburst_plan_create(recipe, &good, &unknown, &other), CENTERBURST_ERROR_CONFIG,
                "backend");
  EXPECT_EQ(other, nullptr);
  centerburst_recipe_set(recipe, "stages=[ftt]");
  expect_status(centerburst_plan_create(recipe, &good, nullptr, &other), CENTERBURST_ERROR_CONFIG,
                "fft");
}

TEST_F(CInterface, DeliversLiveCubes) {
  const centerburst_array frame{nullptr, CENTERBURST_UINT16, 0, CENTERBURST_HOST, 1, {4}};
  const centerburst_array frames{samples.data(), CENTERBURST_UINT16, 0, CENTERBURST_HOST, 2,
                                 {64, 4}};
  const centerburst_live_options options{64, 1, 2, CENTERBURST_BLOCK};
  const auto keep = [](std::int64_t /*number*/, const centerburst_results* cube, double /*delay*/,
                       void* target) {
    std::copy_n(static_cast<const float*>(cube->spectra.data), 4 * 33, static_cast<float*>(target));
    return 0;
  };
  centerburst_live* live = nullptr;
  ASSERT_EQ(centerburst_live_create(recipe, &frame, &options, keep, spectra.data(), nullptr, &live),
            CENTERBURST_OK);
  std::int32_t is_kept = 0;
  centerburst_live_counts counted{};
  centerburst_live_push(live, &frames, &is_kept);
  centerburst_live_finish(live);
  centerburst_live_get_counts(live, &counted);
  centerburst_live_products(live, &products);
  EXPECT_STREQ(products.axis_name, "wavenumber");
  centerburst_live_destroy(live);
  EXPECT_EQ(is_kept, 1);
  EXPECT_EQ(counted.delivered, 1);
  EXPECT_EQ(spectra, restored(recipe_for(usual_stages, {"input.opd_axis=0"}),
                              {samples.data(), {64, 4}}, {}));
}

TEST_F(CInterface, ShowsACallbackItsAxisAndTakesItsFlags) {
  const auto mark = [](const centerburst_stage_view* view, void* /*user*/) {
    centerburst_stage_details details{};
    centerburst_stage_get_details(&details);
    EXPECT_STREQ(details.axis_name, "wavenumber");
    EXPECT_STREQ(details.axis_unit, "cm-1");
    EXPECT_DOUBLE_EQ(details.axis[1], 125);
    for (std::int64_t i = 0; i < view->values.shape[0]; ++i) {
      if (view->origin[0] + i == 2) details.writable_flags[i] |= 65536;
    }
    return 0;
  };
  centerburst_recipe_set(recipe,
                         "stages=[dc_removal, zpd: {index: 16}, fft, callback: {name: mark}]");
  centerburst_recipe_add_callback(recipe, "mark", mark, nullptr);
  spectra.resize(2 * spectra.size());
  prepare();
  std::vector<std::uint32_t> flags(4);
  results.flags.data = flags.data();
  ASSERT_EQ(run(), CENTERBURST_OK);
  EXPECT_EQ(flags, (std::vector<std::uint32_t>{0, 0, 65536, 0}));
  centerburst_stage_details details{};
  expect_status(centerburst_stage_get_details(&details), CENTERBURST_ERROR_INPUT,
                "only a callback");
}

TEST_F(CInterface, FollowsStampsAndUpdatesOfLiveFrames) {
  const centerburst_array frame{nullptr, CENTERBURST_UINT16, 0, CENTERBURST_HOST, 1, {3}};
  // The fourth pixel of each is padding.
  const centerburst_array frames{samples.data(), CENTERBURST_UINT16, 0, CENTERBURST_HOST, 2,
                                 {63, 4}};
  const centerburst_live_options options{64, 1, 2, CENTERBURST_BLOCK};
  centerburst_live_settings settings{};
  settings.row_pitch = 8;
  settings.has_first_frame = 1;
  settings.first_frame = 100;
  using Seen = std::tuple<Index, Index, double, Index, Index, Index, std::uint32_t>;
  const auto keep = [](std::int64_t /*number*/, const centerburst_results* cube, double /*delay*/,
                       void* seen) {
    centerburst_delivery_details details{};
    centerburst_live_delivery_details(&details);
    static_cast<std::vector<Seen>*>(seen)->emplace_back(
        details.first_frame, details.last_frame, details.last_time, details.lost_frames,
        details.recipe, details.products.layouts.spectra.shape[1],
        *static_cast<const std::uint32_t*>(cube->flags.data) & 4096);
    return 0;
  };
  std::vector<Seen> seen;
  centerburst_live* live = nullptr;
  ASSERT_EQ(centerburst_live_create_with_settings(recipe, &frame, &options, &settings, keep, &seen,
                                                  nullptr, &live),
            CENTERBURST_OK);
  std::vector<std::int64_t> numbers(63);
  std::vector<double> times(63);
  const auto push_from = [&](std::int64_t first) {
    std::iota(numbers.begin(), numbers.end(), first);
    std::iota(times.begin(), times.end(), 0.5);
    return centerburst_live_push_stamped(live, &frames, 63, numbers.data(), times.data(), nullptr);
  };
  EXPECT_EQ(push_from(101), CENTERBURST_OK);
  expect_status(push_from(7), CENTERBURST_ERROR_INPUT, "where 164 or a later one was due");
  EXPECT_EQ(push_from(164), CENTERBURST_OK);
  centerburst_live_abandon_sweep(live);
  EXPECT_EQ(push_from(7), CENTERBURST_OK);
  centerburst_live_abandon_cube(live);

  std::int64_t number = 0;
  centerburst_recipe_set(recipe, "stages.fft.zero_fill=2");
  EXPECT_EQ(centerburst_live_update(live, recipe, &number), CENTERBURST_OK);
  EXPECT_EQ(number, 1);
  push_from(0);
  push_from(63);
  centerburst_live_finish(live);
  centerburst_live_lost_frames(live, &number);
  EXPECT_EQ(number, 1);
  centerburst_live_destroy(live);
  EXPECT_EQ(seen, (std::vector<Seen>{{101, 163, 62.5, 1, 0, 33, 4096}, {0, 63, 0.5, 0, 1, 65, 0}}));
}

TEST_F(CInterface, Transforms) {
  std::vector<float> values{1, 0, 3, 0};
  const centerburst_array array{values.data(), CENTERBURST_FLOAT32, 1, CENTERBURST_HOST, 1, {2}};
  centerburst_transform* transform = nullptr;
  ASSERT_EQ(centerburst_transform_create(1, array.shape, nullptr, &transform), CENTERBURST_OK);
  ASSERT_EQ(centerburst_transform_run(transform, 1, &array, &array, nullptr), CENTERBURST_OK);
  centerburst_transform_destroy(transform);
  EXPECT_LT(relative_distance(values, {2, 0, -1, 0}), 1e-6);
}

}  // namespace
}  // namespace centerburst::test
