// Validation and warnings as the library gives them. op_fault_test.cpp shows what validation
// notices.

#include "centerburst/centerburst.hpp"
#include "tests/support/executions.hpp"
#include "tests/support/recipes.hpp"

namespace centerburst::test {
namespace {

const Shape checked_shape{20, 30, 128};
const std::string with_background = std::string(usual_stages) + ", ratio: {background: empty}";
constexpr const char* fine_chain = "dc_removal, phase_correction, fft: {zero_fill: 2}";

struct Findings {
  Validation validation;
  std::vector<std::string> warnings;
  std::vector<Check> checks;
};

class Checks : public OnEveryExecution {
 protected:
  Findings run(const Plan& plan) {
    std::vector<float> spectra(plan.products().spectra.count());
    Runner runner(plan, GetParam().memory);
    runner.run(in(samples, checked_shape), {out(spectra, Shape(plan.products().spectra.shape))});
    return {runner.validation(), runner.warnings(), runner.checks()};
  }

  Findings run(Recipe recipe, Validate validate = Validate::none) {
    recipe.sources.emplace("empty", ConstArray(background.data(), checked_shape));
    return run(Plan(recipe, layout, execution(), validate));
  }

  void expect_one_warning(const std::string& stages, const std::string& words) {
    const std::vector<std::string> warnings = run(recipe_for(stages)).warnings;
    ASSERT_EQ(warnings.size(), 1);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, warnings[0]);
  }

  Layout layout{{SampleType::uint16}, {20, 30, 128}};
  std::vector<std::uint16_t> samples = counts(checked_shape, 2);
  std::vector<std::uint16_t> background = counts(checked_shape, 2, 2);
};
ON_EVERY_EXECUTION(Checks);

TEST_P(Checks, ValidationIsOffUnlessAskedFor) {
  const Recipe recipe = recipe_for(usual_stages, {"run={validate: all, tolerance: 1e-30}"});
  const Validation validation = run(Plan(recipe, layout, execution())).validation;
  EXPECT_EQ(validation.mode, Validate::none);
  EXPECT_EQ(validation.pixels, 0);
}

TEST_P(Checks, ValidationCoversTheInputAndTheSources) {
  if (GetParam().backend == BackendKind::reference) GTEST_SKIP() << "it has nothing to differ from";
  for (const auto& [mode, pixels] : {std::pair(Validate::sample, 256), {Validate::all, 600}}) {
    const Validation validation = run(recipe_for(with_background), mode).validation;
    EXPECT_EQ(validation.mode, mode);
    EXPECT_EQ(validation.pixels, pixels);
    EXPECT_EQ(validation.other_pixels, pixels);
    EXPECT_GT(validation.noise_pixels, 0);
    EXPECT_GT(validation.largest_error, 0);
    EXPECT_LT(validation.largest_error, 2e-5);
    EXPECT_EQ(validation.tolerance, 1e-4);
  }
}

TEST_P(Checks, AResultBeyondTheToleranceIsAnError) {
  if (GetParam().backend == BackendKind::reference) GTEST_SKIP() << "it has nothing to differ from";
  expect_error([&] { run(recipe_for(usual_stages, {"run.tolerance=1e-10"}), Validate::sample); },
               "validation failed");
}

TEST_P(Checks, ASoundRunHasNoWarning) {
  EXPECT_EQ(run(recipe_for(fine_chain)).warnings, std::vector<std::string>());
}

TEST_P(Checks, ThoseOfTheFlagsNeedNoValidation) {
  for (Index i = 0; i < std::ssize(samples); ++i)
    samples[i] = static_cast<std::uint16_t>(1000 + i % 128);
  expect_one_warning(fine_chain, "no centre burst stands out");
}

TEST_P(Checks, ThoseOfTheSampleAreSkippedWithoutIt) {
  // The scan ends early.
  for (Index i = 0; i < std::ssize(samples); ++i) samples[i] = i % 128 < 100 ? samples[i] : 0;
  const auto status_with = [&](Validate validate) {
    const std::vector<Check> checks = run(recipe_for(fine_chain), validate).checks;
    return std::ranges::find(checks, "lost_frames", &Check::name)->status;
  };
  EXPECT_EQ(status_with(Validate::none), Check::Status::skipped);
  EXPECT_EQ(status_with(Validate::sample), Check::Status::failed);
  EXPECT_EQ(status_with(Validate::all), Check::Status::failed);
  expect_error([&] { run(recipe_for(fine_chain, {"run.on_warning=fail"}), Validate::sample); },
               "the samples 100 to 127");
}

TEST_P(Checks, StagesAdviseForTheZpdThatWasFound) {
  // The burst is at 32 of 128 samples.
  expect_one_warning(usual_stages, "half-width of 95");
}

TEST_P(Checks, ASourceWithFlaggedPixelsIsNamed) {
  std::fill_n(background.begin(), 128, 7);
  expect_one_warning(std::string(fine_chain) + ", ratio: {background: empty}",
                     "ratio.background has flagged pixels");
}

TEST_P(Checks, AResultWithoutANumberIsExplained) {
  std::ranges::fill(background, 0);
  const auto warnings =
      run(recipe_for("flat_field: {gain: empty}, " + std::string(fine_chain))).warnings;
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "every value of the result is NaN. flat_field",
                      warnings[0]);
}

}  // namespace
}  // namespace centerburst::test
