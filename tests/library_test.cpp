// Plans and runners on the caller's memory. tests/program/test_python.py compares them with
// `restore` for every kind of stage.

#include <cmath>
#include <numbers>
#include <thread>

#include "centerburst/centerburst.hpp"
#include "stages/registry.hpp"
#include "tests/support/allocations.hpp"
#include "tests/support/executions.hpp"
#include "tests/support/recipes.hpp"

namespace centerburst::test {
namespace {

const Shape cube_shape{6, 10, 128};

class Library : public OnEveryExecution {
 protected:
  std::vector<float> run(const Recipe& recipe, const Shape& shape = cube_shape) {
    const ConstArray input = in(samples, shape);
    const Plan plan(recipe, input.layout(), execution());
    const Layout& layout = plan.products().spectra;
    std::vector<float> spectra(layout.count() * layout.format.parts());
    const Array output = out(spectra, {std::ssize(spectra)});
    Runner(plan, GetParam().memory)
        .run(input, {{output.data(), layout.format, layout.shape, output.memory()}});
    return finished(spectra);
  }

  std::vector<std::uint16_t> samples = counts(cube_shape, 2);
};
ON_EVERY_EXECUTION(Library);

TEST_P(Library, RestoresAToneWithItsZpdAndFlags) {
  std::vector<float> tones(2 * Index{64}, 7);
  for (Index i = 0; i < 64; ++i)
    tones[i] = static_cast<float>(std::cos(std::numbers::pi * static_cast<double>(i - 32) / 4));
  const Plan plan(
      make_recipe({.opd_step_cm = 1e-3},
                  {stage::Zpd{.index = 32},
                   stage::PhaseCorrection{.method = stage::PhaseCorrection::Method::magnitude},
                   stage::Fft{}}),
      {{SampleType::float32}, {2, 64}}, execution());
  std::vector<float> spectra(2 * Index{33});
  std::vector<std::int32_t> zpd(2);
  std::vector<std::uint32_t> flags(2);
  Runner(plan, GetParam().memory)
      .run(in(tones, {2, 64}), {out(spectra, {2, 33}), out(zpd, {2}), out(flags, {2})});
  finished(spectra);
  for (Index bin = 0; bin < 66; ++bin) EXPECT_NEAR(spectra[bin], bin == 8 ? 2e-3 * 32 : 0, 1e-7);
  EXPECT_DOUBLE_EQ(plan.products().axis[8], 125);
  EXPECT_EQ(finished(zpd), (std::vector<std::int32_t>{32, 32}));
  EXPECT_EQ(finished(flags), (std::vector<std::uint32_t>{0, flag::constant}));
}

TEST_P(Library, RunsOneStageAlone) {
  const std::vector<float> centred = run(make_recipe({.opd_step_cm = 1}, {stage::DcRemoval{}}));
  const double mean = std::accumulate(samples.end() - 128, samples.end(), 0.0) / 128;
  EXPECT_NEAR(centred.back(), samples.back() - mean, 1e-4);
}

TEST_P(Library, AgreesWithTheReferenceInAnyLayout) {
  const std::vector<std::uint16_t> background = counts({128}, 0, 2);
  const std::string ratio =
      std::string(usual_stages) + ", ratio: {background: empty, result: transmittance}";
  for (const auto& [stages, key, shape] : std::vector<std::tuple<std::string, std::string, Shape>>{
           {ratio, "input.opd_axis=0", {128, 7, 9}},
           {"binning: {size: 2}, " + ratio + ", replace_flagged", "input.opd_axis=1", {7, 128, 9}},
           {ratio, "input.sweep_axis=0", {3, 5, 128}},
           {"fft: {length: 150}", "run.tile_pixels=4", {15, 128}},
           {ratio, "instrument.scan.columns_per_frame=-1", {140, 3, 128}},
           {ratio, "instrument.scan.columns_per_frame=0.9", {150, 3, 128}}}) {
    samples = counts(shape, std::ranges::find(shape, 128) - shape.begin());
    Recipe recipe = recipe_for(stages, {key});
    recipe.sources.emplace("empty", ConstArray(background.data(), {128}));
    EXPECT_LT(relative_distance(run(recipe, shape), restored(recipe, {samples.data(), shape},
                                                             {BackendKind::reference})),
              2e-5)
        << stages << " " << key;
  }
}

TEST_P(Library, PutsACallbackBetweenStages) {
  const auto with_nudge = [&](const std::string& stages) {
    Recipe recipe = recipe_for(stages, {"run.tile_pixels=7"});
    recipe.callbacks["nudge"] = nudge;
    return run(recipe);
  };
  const auto nudged = [](std::vector<float> values, Index width) {
    nudge({{values.data(), {std::ssize(values) / width, width}}, {}, nullptr, nullptr, nullptr});
    return values;
  };
  const std::string call = "callback: {name: nudge}";
  const std::string usual = usual_stages;
  EXPECT_EQ(with_nudge(usual + ", " + call), nudged(run(recipe_for(usual)), 65));
  EXPECT_EQ(with_nudge("fft, " + call), nudged(run(recipe_for("fft")), 130));

  const std::vector<float> windowed = nudged(run(recipe_for("dc_removal, apodization")), 128);
  EXPECT_LT(
      relative_distance(with_nudge("dc_removal, apodization, " + call + ", phase_correction, fft"),
                        restored(recipe_for("phase_correction, fft"), {windowed.data(), cube_shape},
                                 execution())),
      2e-6);
  const std::vector<float> raw = nudged({samples.begin(), samples.end()}, 128);
  EXPECT_LT(relative_distance(with_nudge(call + ", " + usual),
                              restored(recipe_for(usual), {raw.data(), cube_shape}, execution())),
            2e-6);
  expect_error([&] { with_nudge("phase_correction, " + call + ", fft"); }, "work as one");
  expect_error([&] { with_nudge("callback: {name: other}"); }, "gave only [nudge]");
}

TEST_P(Library, PassesABackgroundThroughTheCallbackToo) {
  const std::vector<float> quotient = run(make_recipe(
      {.opd_step_cm = 1},
      {stage::DcRemoval{}, stage::PhaseCorrection{}, stage::Fft{}, nudge, stage::Crop{.min = 0.1},
       stage::Ratio{{samples.data(), cube_shape}, stage::Ratio::Result::transmittance}}));
  EXPECT_LT(relative_distance(quotient, std::vector<float>(quotient.size(), 1)), 1e-6);
}

TEST_P(Library, AllocatesNothingInARun) {
  if (GetParam().backend == BackendKind::reference) GTEST_SKIP() << "the reference does allocate";
  const std::vector<std::uint16_t> background = counts({128}, 0, 2);
  const std::string ratio = std::string(usual_stages) + ", ratio: {background: empty}";
  for (const auto& [stages, key] : std::vector<std::pair<std::string, std::string>>{
           {usual_stages, "input.opd_axis=2"},
           {"despike, binning: {size: 2}, callback: {name: none}, " + ratio + ", replace_flagged",
            "input.opd_axis=0"},
           {ratio, "input.sweep_axis=1"},
           {"nonlinearity: {coefficients: 2}, " + ratio, "instrument.scan.columns_per_frame=1.5"},
           {"matched_filter: {reference: empty}", "input.opd_axis=2"}}) {
    const Shape shape{128, 4, 128};
    samples = counts(shape, 2);
    Recipe recipe = recipe_for(stages, {key, "run.tile_pixels=40"});
    recipe.sources.emplace("empty", ConstArray(background.data(), {128}));
    recipe.callbacks["none"] = [](const StageView& /*view*/) {};
    const ConstArray input = in(samples, shape);
    const Plan plan(recipe, input.layout(), execution());
    Runner runner(plan, GetParam().memory);
    std::vector<float> spectra(plan.products().spectra.count());
    std::vector<std::uint32_t> flags(plan.products().flags.count());
    const Results results{.spectra = out(spectra, Shape(plan.products().spectra.shape)),
                          .flags = out(flags, Shape(plan.products().flags.shape))};
    EXPECT_EQ(count_allocations([&] { runner.run(input, results); }), 0) << stages;
    finished(spectra);
  }
  EXPECT_GT(count_allocations([] { recipe_for(usual_stages); }), 0);
}

TEST_P(Library, SharesAPlanAmongThreads) {
  const std::vector<float> expected = run(recipe_for(usual_stages));
  const ConstArray input = in(samples, cube_shape);
  const Plan plan(recipe_for(usual_stages, {"run.tile_pixels=10"}), input.layout(), execution());
  std::vector<std::vector<float>> spectra(4, std::vector<float>(expected.size()));
  {
    std::vector<std::jthread> threads;
    threads.reserve(spectra.size());
    for (auto& own : spectra) {
      threads.emplace_back([&, output = out(own, {6, 10, 65})] {
        Runner runner(plan, GetParam().memory);
        for (int repeat = 0; repeat < 5; ++repeat) runner.run(input, {output});
      });
    }
  }
  for (auto& own : spectra) EXPECT_EQ(finished(own), expected);
}

TEST_P(Library, RefusesArraysThatDoNotFit) {
  const ConstArray input = in(samples, cube_shape);
  const Memory memory = GetParam().memory;
  Runner runner(Plan(recipe_for(usual_stages), input.layout(), execution()), memory);
  std::vector<float> values(60 * Index{65});
  const Array spectra = out(values, {6, 10, 65});
  const auto as = [&](const void* data, SampleType type, const Shape& shape) {
    return Array(const_cast<void*>(data), {type}, shape, memory);
  };
  using enum SampleType;
  expect_error(
      [&] {
        runner.run(as(input.data(), uint16, {60, 128}), {spectra});
      },
      "must be 6 x 10 x 128");
  expect_error([&] { runner.run(as(input.data(), int16, cube_shape), {spectra}); },
               "must be uint16");
  expect_error([&] { runner.run(as(nullptr, uint16, cube_shape), {spectra}); }, "null pointer");
  expect_error(
      [&] {
        runner.run(as(static_cast<const char*>(input.data()) + 1, uint16, cube_shape), {spectra});
      },
      "multiple of 2");
  expect_error(
      [&] {
        runner.run(input, {as(spectra.data(), float32, {6, 10, 64})});
      },
      "must be 6 x 10 x 65");
  expect_error(
      [&] {
        runner.run(input, {spectra, as(spectra.data(), int32, {6, 10})});
      },
      "overlap");
  expect_error([&] { runner.run(input, {.spectra = spectra, .noise = spectra}); },
               "gives no noise");
  expect_error(
      [&] {
        runner.run({samples.data(), cube_shape, Memory::device}, {spectra});
      },
      " memory");
}

TEST(Runner, ReportsProgressOnTheCallersThreadAndCanBeCancelled) {
  const std::vector<std::uint16_t> samples = counts(cube_shape, 2);
  const ConstArray input(samples.data(), cube_shape);
  const Recipe recipe = recipe_for(usual_stages, {"run.tile_pixels=1"});
  std::vector<float> spectra(60 * Index{65});
  const Results results{{spectra.data(), {6, 10, 65}}};
  Runner runner(Plan(recipe, input.layout(), {.threads = 1}));
  expect_error(
      [&] { runner.run(input, results, {.on_progress = [](double done) { return done < 0.5; }}); },
      "cancelled");
  EXPECT_EQ(spectra.back(), 0);

  std::vector<double> reports;
  const auto report = [&, caller = std::this_thread::get_id()](double done) {
    reports.push_back(done);
    return std::this_thread::get_id() == caller;
  };
  Runner(Plan(recipe, input.layout(), {.threads = 3})).run(input, results, {.on_progress = report});
  EXPECT_TRUE(std::ranges::is_sorted(reports));
  EXPECT_EQ(reports.back(), 1);
  runner.run(input, results);
  EXPECT_EQ(spectra, restored(recipe, input, {}));
}

TEST(Plan, RefusesWhatCannotWork) {
  const Layout layout{{SampleType::uint16}, {40, 3, 24}};
  expect_error([&] { Plan({"stages: [fft]"}, layout); }, "opd_step_cm");
  expect_error([&] { Plan(recipe_for("fft"), {{}, {3, 0}}); }, "length 0");
  expect_error([&] { Plan(recipe_for("fft"), {{}, {-3, 8}}); }, "cannot have the shape");
  expect_error([&] { Plan(recipe_for("fft"), layout, {.threads = -1}); }, "threads");
  expect_error([&] { Plan(recipe_for("dark: {frame: {path: a.h5, dataset: /x}}"), layout); },
               "asks for 'a.h5:/x'");
  expect_error([&] { Plan(recipe_for("fft", {"instrument.scan.frame_axis=0"}), layout); },
               "before there are frames");
  expect_error(
      [&] {
        Plan(make_recipe({.opd_step_cm = 1}, {stage::Fft{}, stage::Crop{.min = NAN}}), layout);
      },
      "crop.min");
  expect_error([&] { Runner(Plan(recipe_for("fft"), layout), Memory::device); }, "cuda backend");
}

TEST(TypedStages, HaveEveryStageAndEveryOption) {
  const float value = 0;
  const ConstArray array(&value, {1});
  using namespace stage;
  const std::vector<Any> all{Dark{array},
                             FlatField{},
                             Nonlinearity{},
                             Assemble{},
                             Steady{},
                             Despike{},
                             BrightnessCorrection{},
                             Binning{},
                             DcRemoval{},
                             ResampleOpd{},
                             Zpd{},
                             Apodization{},
                             PhaseCorrection{},
                             Fft{},
                             AverageSweeps{},
                             OffAxis{},
                             Crop{},
                             Ratio{array},
                             Calibration{{array, 300}, {array, 280}},
                             Resample{},
                             ReplaceFlagged{},
                             stage::MatchedFilter{array},
                             Callback{},
                             CoAdd{},
                             AxisCorrection{}};
  ASSERT_EQ(all.size(), stage_types().size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::string config = make_recipe({}, {all[i]}).config;
    const std::string text = config.substr(config.find("stages:"));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, std::string(stage_types()[i].name), text);
    for (const OptionSpec& option : stage_types()[i].options)
      EXPECT_PRED_FORMAT2(testing::IsSubstring, '"' + std::string(option.name) + "\":", text);
  }
}

TEST(TypedStages, GiveTheConfigThatTheyName) {
  using namespace stage;
  const std::vector<std::uint16_t> view = counts({128}, 0);
  const ConstArray array(view.data(), {128});
  const Layout layout{{SampleType::uint16}, {2, 128, 4, 4}};
  const Recipe typed = make_recipe(
      {.laser_wavenumber = 15798, .sample_spacing = 4, .saturation_level = 6e4},
      {Nonlinearity{{1, 1e-6}}, Despike{9, 20}, Binning{{2, 1}},
       DcRemoval{DcRemoval::Method::polynomial, 2}, Zpd{.search = {{20, 40}}},
       Apodization{WindowKind::norton_beer_strong, 90, 0.1}, Fft{.length = 300}, Crop{500, 3000},
       Calibration{{array, 330},
                   {array, 270},
                   Calibration::Result::brightness_temperature,
                   RampKind::linear},
       AverageSweeps{true}, Resample{4, 10, 0.5, Resample::Unit::um, Resample::Method::linear},
       ReplaceFlagged{flag::saturated | flag::constant}},
      {.opd_axis = 1, .sweep_axis = 0});
  const Recipe text{R"(
    input: {opd_axis: 1, sweep_axis: 0}
    instrument: {laser_wavenumber: 15798, sample_spacing: 4, saturation_level: 60000}
    stages:
      - nonlinearity: {coefficients: [1, 1e-6]}
      - despike: {threshold: 9, guard: 20}
      - binning: {size: [2, 1]}
      - dc_removal: {method: polynomial, order: 2}
      - zpd: {search: [20, 40]}
      - apodization: {window: norton_beer_strong, half_width: 90, edge_taper: 0.1}
      - fft: {length: 300}
      - crop: {min: 500, max: 3000}
      - calibration: {hot: {path: array 1, kelvin: 330}, cold: {path: array 2, kelvin: 270},
                      result: brightness_temperature, ramp: linear}
      - average_sweeps: {write_noise: true}
      - resample: {min: 4, max: 10, step: 0.5, unit: um, method: linear}
      - replace_flagged: {flags: [constant, saturated]})",
                    {},
                    typed.sources};
  EXPECT_EQ(Plan(typed, layout).config(), Plan(text, layout).config());
}

TEST(TypedStages, NameTheLaserSignalsAndTheCorrectionsOfTheAxis) {
  using namespace stage;
  const std::vector<std::uint16_t> view = counts({128}, 0);
  std::vector<double> fringes(128);
  for (std::size_t i = 0; i < fringes.size(); ++i) fringes[i] = std::cos(static_cast<double>(i));
  const ConstArray laser(fringes.data(), {128});
  const Layout layout{{SampleType::uint16}, {2, 128}};
  const Recipe typed = make_recipe(
      {.laser_wavenumber = 15798, .sample_spacing = 1, .laser_signal = laser},
      {PhaseCorrection{}, Fft{}, OffAxis{.uniform_scale = 0.99}, AxisCorrection{{1010}, {1000}},
       Ratio{.background = {view.data(), {128}}, .background_paths = {.laser_signal = laser}}});
  const Recipe text{R"(
    instrument: {laser_wavenumber: 15798, sample_spacing: 1, laser_signal: array 1}
    stages:
      - phase_correction
      - fft
      - off_axis: {scale: 0.99}
      - axis_correction: {apparent: [1010], actual: [1000]}
      - ratio: {background: {path: array 2, laser_signal: array 3}})",
                    {},
                    typed.sources};
  EXPECT_EQ(Plan(typed, layout).config(), Plan(text, layout).config());
}

}  // namespace
}  // namespace centerburst::test
