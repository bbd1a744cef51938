#include "centerburst/live.hpp"

#include <cmath>
#include <semaphore>
#include <thread>

#include "tests/support/allocations.hpp"
#include "tests/support/executions.hpp"
#include "tests/support/recipes.hpp"

namespace centerburst::test {
namespace {

const Layout small_frame{{SampleType::uint16}, {3, 5}};

/// Keeps what is delivered.
struct Recorder {
  std::vector<Index> numbers;
  std::vector<float> spectra;

  void operator()(const Delivery& delivery) {
    const auto* first = static_cast<const float*>(delivery.spectra.data());
    numbers.push_back(delivery.number);
    spectra.insert(spectra.end(), first, first + delivery.spectra.layout().count());
    EXPECT_GT(delivery.delay_seconds, 0);
  }
};

class LiveFrames : public OnEveryExecution {};
INSTANTIATE_TEST_SUITE_P(On, LiveFrames,
                         testing::Values(execution_cases()[0], execution_cases()[1],
                                         execution_cases()[2]),
                         testing::PrintToStringParamName());

TEST_P(LiveFrames, GiveTheCubesThatARunnerDoes) {
  for (const Index sweeps : {1, 2}) {
    const Shape shape{5, sweeps, 64, 3, 5};
    const std::vector<std::uint16_t> frames = counts(shape, 2);
    Recorder recorder;
    Live live(recipe_for(usual_stages), small_frame, {.frames = 64, .sweeps = sweeps, .queue = 1},
              std::ref(recorder), execution());
    EXPECT_TRUE(live.push({frames.data(), {100, 3, 5}}));
    for (Index frame = 100; frame < 320 * sweeps; ++frame)
      EXPECT_TRUE(live.push({&frames[15 * frame], {3, 5}}));
    live.push({frames.data(), {7, 3, 5}});
    live.finish();
    EXPECT_EQ(recorder.numbers, (std::vector<Index>{0, 1, 2, 3, 4}));
    EXPECT_EQ(recorder.spectra,
              restored(recipe_for(usual_stages, {"input={opd_axis: 2, sweep_axis: 1}"}),
                       {frames.data(), shape}, execution()));
    EXPECT_EQ(live.counts().frames, 320 * sweeps + 7);
  }
}

TEST_P(LiveFrames, FollowTheLaserSignalOfEachSweep) {
  const Shape shape{3, 2, 256, 3, 5};
  const std::vector<std::uint16_t> frames = counts(shape, 2);
  std::vector<double> laser(512);
  for (std::size_t i = 0; i < laser.size(); ++i)
    laser[i] = std::cos(static_cast<double>(i) + std::sin(0.03 * static_cast<double>(i)));
  Recipe recipe =
      recipe_for(usual_stages,
                 {"instrument={laser_wavenumber: 15798, sample_spacing: 1, laser_signal: laser}"});
  recipe.sources.emplace("laser", ConstArray(laser.data(), {2, 256}));
  Recorder recorder;
  Live live(recipe, small_frame, {.frames = 256, .sweeps = 2}, std::ref(recorder), execution());
  live.push({frames.data(), {1536, 3, 5}});
  live.finish();
  recipe.overrides.emplace_back("input={opd_axis: 2, sweep_axis: 1}");
  EXPECT_EQ(recorder.spectra, restored(recipe, {frames.data(), shape}, execution()));
}

TEST_P(LiveFrames, AreValidatedOnRequestAndWarnedOf) {
  const std::vector<std::uint16_t> frames = counts({64, 3, 5}, 0);
  const auto run = [&](const std::string& tolerance) {
    Live live(recipe_for(usual_stages, {"run.tolerance=" + tolerance}), small_frame, {.frames = 64},
              Recorder(), execution(), Validate::all);
    live.push({frames.data(), {64, 3, 5}});
    live.finish();
    return std::pair(live.validation(), live.warnings());
  };
  const auto [validation, warnings] = run("1e-4");
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "half-width of 47", warnings[0]);
  if (GetParam().backend == BackendKind::reference) return;
  EXPECT_EQ(validation.pixels, 15);
  expect_error([&] { run("1e-10"); }, "validation failed");
}

TEST_P(LiveFrames, GiveTheLinesOfAScan) {
  for (const char* speed : {"1", "-1", "0.5", "-0.7", "1.6", "0.62"}) {
    for (const Index opd_axis : {1, 2}) {
      const Shape shape = with_axis({90, 3}, opd_axis, 32);
      const Shape frame = without_axis(shape, 0);
      const std::vector<std::uint16_t> frames = counts(shape, opd_axis);
      const std::vector<std::uint16_t> gain = counts(frame, 0, 2);
      Recipe recipe = recipe_for(
          (opd_axis == 2 ? "flat_field: {gain: gain}, " : "") + std::string(usual_stages),
          {std::string("instrument.scan.columns_per_frame=") + speed,
           "input.opd_axis=" + std::to_string(opd_axis)});
      recipe.sources.emplace("gain", ConstArray(gain.data(), frame));
      Recorder recorder;
      Live(recipe, {{SampleType::uint16}, {frame.begin(), frame.end()}}, {}, std::ref(recorder),
           execution())
          .push({frames.data(), shape});
      EXPECT_EQ(recorder.spectra, restored(recipe, {frames.data(), shape}, execution()))
          << speed << " " << opd_axis;
    }
  }
}

TEST_P(LiveFrames, WaitForTheTapsOfALineUntilTheyAreFinished) {
  const std::vector<std::uint16_t> frames = counts({90, 3, 32}, 2);
  for (const auto& [kind, waiting] : {std::pair{"linear", 0}, {"cubic", 5}, {"sinc", 5}}) {
    const Recipe recipe =
        recipe_for(std::string("assemble: {interpolation: ") + kind + "}, " + usual_stages,
                   {"instrument.scan.columns_per_frame=0.8"});
    Recorder recorder;
    Live live(recipe, {{SampleType::uint16}, {3, 32}}, {}, std::ref(recorder), execution());
    live.push({frames.data(), {60, 3, 32}});
    live.finish();
    std::vector<float> expected = restored(recipe, {frames.data(), {60, 3, 32}}, execution());
    EXPECT_EQ(recorder.spectra, expected) << kind;

    // Only the lines that had to do without later frames differ from an unbroken run's.
    const std::vector<float> whole = restored(recipe, {frames.data(), {90, 3, 32}}, execution());
    const Index line_floats = std::ssize(whole) / 51;
    EXPECT_TRUE(
        std::equal(expected.begin(), expected.end() - waiting * line_floats, whole.begin()));
    expected.insert(expected.end(), whole.begin() + std::ssize(expected), whole.end());
    live.push({&frames[std::size_t{60} * 3 * 32], {30, 3, 32}});
    live.finish();
    EXPECT_EQ(recorder.spectra, expected) << kind;
  }
}

TEST(Live, CopiesLargeFramesOfAnyAlignment) {
  const std::vector<std::uint16_t> frames = counts({4, 20011}, 0);
  Recorder recorder;
  Live(recipe_for("nonlinearity: {coefficients: 1}"), {{SampleType::uint16}, {20011}},
       {.frames = 4}, std::ref(recorder))
      .push({frames.data(), {4, 20011}});
  std::vector<float> expected(frames.size());
  for (std::size_t i = 0; i < frames.size(); ++i) expected[i] = frames[i % 4 * 20011 + i / 4];
  EXPECT_EQ(recorder.spectra, expected);
}

class Overflowing : public testing::Test {
 protected:
  Live start(Overflow overflow) {
    const auto handle = [this](const Delivery& delivery) {
      permits.acquire();
      recorder(delivery);
    };
    return {recipe_for(usual_stages),
            small_frame,
            {.frames = 64, .queue = 2, .overflow = overflow},
            handle};
  }

  std::vector<std::uint16_t> frames = counts({64, 3, 5}, 0);
  ConstArray cube{frames.data(), {64, 3, 5}};
  std::counting_semaphore<> permits{0};
  Recorder recorder;
};

TEST_F(Overflowing, DropsWholeCubesAndCountsThem) {
  Live live = start(Overflow::drop);
  for (int number = 0; number < 5; ++number) EXPECT_EQ(live.push(cube), number < 3);
  permits.release(4);
  live.finish();
  EXPECT_TRUE(live.push(cube));
  live.finish();
  EXPECT_EQ(recorder.numbers, (std::vector<Index>{0, 1, 2, 5}));
  EXPECT_EQ(live.counts().dropped, 2);
  EXPECT_EQ(live.counts().delivered, 4);
}

TEST_F(Overflowing, BlocksAndLosesNothing) {
  Live live = start(Overflow::block);
  const std::jthread opener([&] {
    while (live.counts().blocked == 0) std::this_thread::yield();
    EXPECT_EQ(live.counts().frames, 3 * 64 + 1);
    permits.release(5);
  });
  for (int number = 0; number < 5; ++number) EXPECT_TRUE(live.push(cube));
  live.finish();
  EXPECT_EQ(recorder.numbers, (std::vector<Index>{0, 1, 2, 3, 4}));
  EXPECT_EQ(live.counts().dropped, 0);
}

TEST(Live, AllocatesNothingOnceItRuns) {
  const std::vector<std::uint16_t> frames = counts({256, 3, 5}, 0);
  Live live(recipe_for(usual_stages), small_frame, {.frames = 64}, [](const Delivery& /*cube*/) {});
  const std::function<void()> acquire = [&] {
    live.push({frames.data(), {256, 3, 5}});
    live.finish();
  };
  EXPECT_EQ(count_allocations(acquire), 0);
}

TEST(Live, PassesOnWhatTheHandlerThrows) {
  const std::vector<std::uint16_t> frames = counts({64, 3, 5}, 0);
  Live live(recipe_for(usual_stages), small_frame, {.frames = 64},
            [&](const Delivery& /*cube*/) { live.finish(); });
  live.push({frames.data(), {64, 3, 5}});
  expect_error([&] { live.finish(); }, "a handler cannot call");
  expect_error([&] { live.push({frames.data(), {3, 5}}); }, "a handler cannot call");
}

TEST(Live, RefusesWhatCannotWork) {
  const auto start = [](const std::vector<std::string>& overrides, const LiveOptions& options) {
    return Live(recipe_for(usual_stages, overrides), small_frame, options,
                [](const Delivery& /*cube*/) {});
  };
  const std::vector<std::uint16_t> frame(15);
  expect_error([&] { start({}, {}); }, "needs frames");
  expect_error([&] { start({}, {.frames = 64, .queue = 0}); }, "queue");
  expect_error([&] { start({"instrument.scan.columns_per_frame=auto"}, {}); }, "as a number");
  expect_error([&] { start({"instrument.scan.columns_per_frame=1"}, {.frames = 64}); }, "no cubes");
  expect_error([&] { start({"instrument.scan.columns_per_frame=1e-12"}, {}); }, "64 GB");
  expect_error(
      [&] {
        start({}, {.frames = 64}).push({frame.data(), {5, 3}});
      },
      "must end in 3 x 5");
}

}  // namespace
}  // namespace centerburst::test
