// What a real camera brings: lost frames, its own buffers, sweeps both ways, and new views.

#include <algorithm>
#include <semaphore>
#include <thread>

#include "centerburst/flags.hpp"
#include "tests/support/executions.hpp"
#include "tests/support/recipes.hpp"
#include "tests/support/thermal_camera.hpp"

namespace centerburst::test {
namespace {

constexpr Index sweep_frames = ThermalCamera::frames;

struct Kept {
  Delivery facts;
  std::vector<float> spectra;
  std::vector<std::uint32_t> flags;

  [[nodiscard]] bool has_gap() const { return (flags.front() & flag::gap) != 0; }
};

template <class T>
std::vector<T> values_of(const ConstArray& array) {
  const auto* first = static_cast<const T*>(array.data());
  return {first, first + array.layout().count()};
}

class LiveCamera : public OnEveryExecution {
 protected:
  Live start(const Recipe& recipe, const Layout& frame, const LiveOptions& options) {
    const auto keep = [this](const Delivery& delivery) {
      kept.push_back(
          {delivery, values_of<float>(delivery.spectra), values_of<std::uint32_t>(delivery.flags)});
    };
    return {recipe, frame, options, keep, execution()};
  }

  Live start(LiveOptions options) {
    options.frames = sweep_frames;
    return start(camera.recipe(), ThermalCamera::frame, options);
  }

  /// Frames of a recording that repeats, each with its number and half of that as its time.
  static void push(Live& live, const std::vector<float>& recording, Index first, Index end,
                   Index first_number = 0) {
    for (Index i = first; i < end; ++i) {
      live.push_stamped(
          {&recording[i * ThermalCamera::pixels % recording.size()], {ThermalCamera::pixels}},
          {.number = first_number + i, .time = 0.5 * static_cast<double>(i)});
    }
  }

  /// Each as its number and then its temperature, or "gap".
  [[nodiscard]] std::string story() const {
    std::string text;
    for (const Kept& own : kept) {
      const auto [low, high] = std::ranges::minmax(own.spectra);
      const bool is_whole = high - low < 0.1 && std::abs(low - std::round(low)) < 0.1;
      text += (text.empty() ? "" : " ") + std::to_string(own.facts.number) + ":" +
              (own.has_gap() ? "gap"
               : is_whole    ? std::to_string(std::lround(low))
                             : std::to_string(low));
    }
    return text;
  }

  ThermalCamera camera;
  std::vector<float> scene = camera.sweeps(311, 2);
  std::vector<Kept> kept;
};
INSTANTIATE_TEST_SUITE_P(On, LiveCamera,
                         testing::Values(execution_cases()[0], execution_cases()[1],
                                         execution_cases()[2]),
                         testing::PrintToStringParamName());

TEST_P(LiveCamera, LosesOnlyTheCubeWithTheGap) {
  constexpr Index cube = 2 * sweep_frames;
  for (const Index place : {Index{0}, Index{1}, Index{64}, sweep_frames, cube - 1}) {
    kept.clear();
    Live live = start({.sweeps = 2});
    push(live, scene, 0, cube + place, 5000);
    push(live, scene, cube + place + 1, 3 * cube, 5000);
    live.finish();
    ASSERT_EQ(story(), "0:311 1:gap 2:311") << place;
    EXPECT_EQ(kept[1].facts.lost_frames, 1);
    EXPECT_TRUE(std::ranges::all_of(kept[1].flags, [](auto own) { return own & flag::gap; }));
    EXPECT_EQ(kept[1].facts.first_frame.number, 5000 + cube + (place == 0 ? 1 : 0));
    EXPECT_EQ(kept[2].facts.first_frame.time, cube);
    EXPECT_EQ(kept[2].facts.last_frame.time, 1.5 * cube - 0.5);
    EXPECT_EQ(live.counts().lost_frames, 1);
  }
}

TEST_P(LiveCamera, SkipsTheCubesThatAGapSwallows) {
  constexpr Index cube = 2 * sweep_frames;
  constexpr Index far = Index{1} << 40;
  Live live = start({.sweeps = 2, .first_frame = 0});
  push(live, scene, 3, cube + 10);
  push(live, scene, 4 * cube + 7, 6 * cube);
  push(live, scene, far * cube, (far + 1) * cube);
  live.finish();
  EXPECT_EQ(story(), "0:gap 1:gap 4:gap 5:311 " + std::to_string(far) + ":311");
  EXPECT_EQ(live.counts().dropped, far - 4);
}

TEST_P(LiveCamera, GoesOnAfterAGapThatFailsACheck) {
  Recipe recipe = camera.recipe();
  recipe.overrides.emplace_back("run.on_warning=fail");
  Live live = start(recipe, ThermalCamera::frame, {.frames = sweep_frames, .sweeps = 2});
  push(live, scene, 0, 40);
  push(live, scene, 2 * sweep_frames - 1, 2 * sweep_frames);
  live.finish();
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "215 frames were lost", live.warnings().front());
  EXPECT_GT(live.warnings().size(), 1);
  push(live, scene, 0, 2 * sweep_frames);
  live.finish();
  EXPECT_EQ(story(), "0:gap 1:311");
}

TEST_P(LiveCamera, FollowsACounterThatWrapsRound) {
  Live live = start({.sweeps = 2, .counter_period = 255});
  // As GigE Vision counts, from 1.
  for (Index i = 0; i < 6 * sweep_frames; ++i) {
    if (i != 509 && i != 510)  // Lost on both sides of the second wrap.
      live.push_stamped({&scene[i * 4 % scene.size()], {4}}, {.number = 1 + i % 255});
  }
  expect_error(
      [&] {
        live.push_stamped({scene.data(), {4}}, {.number = 1});
      },
      "where 4 or a later one");
  live.finish();
  EXPECT_EQ(story(), "0:311 1:gap 2:311");
}

TEST_P(LiveCamera, BeginsAgainWhatIsAbandonedOrUnfinished) {
  const std::vector<float> other = camera.sweeps(290, 2);
  Live live = start({.sweeps = 2});
  push(live, scene, 0, sweep_frames);
  push(live, other, sweep_frames + 2, sweep_frames + 90);
  live.abandon_sweep();
  push(live, scene, sweep_frames, 2 * sweep_frames);
  push(live, other, 2 * sweep_frames, 3 * sweep_frames + 9);
  live.abandon_cube();
  push(live, scene, 0, 2 * sweep_frames + 77, 9);
  live.finish();
  live.push({other.data(), {2 * sweep_frames, 4}});
  live.finish();
  EXPECT_EQ(story(), "0:311 1:311 2:290");
}

TEST_P(LiveCamera, CountsOnAcrossAFinishThatLeavesNothingOver) {
  Live live = start({.deliver = Deliver::sweeps});
  for (const Index first : {Index{0}, sweep_frames, 2 * sweep_frames + 1}) {
    push(live, scene, first, (first / sweep_frames + 1) * sweep_frames);
    live.finish();
  }
  // The camera starts again, forward.
  push(live, scene, 0, sweep_frames + 9);
  live.abandon_cube(1000);
  push(live, scene, 2, 2 * sweep_frames, 1000);
  live.finish();
  EXPECT_EQ(story(), "0:311 1:311 2:gap 3:311 4:gap 5:311");
}

TEST_P(LiveCamera, TellsAResetDuringAPauseFromARepeatedFrame) {
  constexpr Index cube = 2 * sweep_frames;
  for (const Index period : {0, 65535}) {
    kept.clear();
    Live live = start({.sweeps = 2, .first_frame = 1, .counter_period = period});
    push(live, scene, 0, 2 * cube, 1);
    live.finish();
    expect_error([&] { push(live, scene, 2 * cube - 1, 2 * cube, 1); }, "or a later one was due");
    push(live, scene, 3, 2 * cube + 9, 1);
    live.finish();
    push(live, scene, 3, 2 * cube, 1);
    live.finish();
    EXPECT_EQ(story(), "0:311 1:311 2:gap 3:311 4:gap 5:311") << period;
  }
}

TEST_P(LiveCamera, PassesOverTheRestOfAnAbandonedCube) {
  constexpr Index cube = 2 * sweep_frames;
  for (const Index period : {0, 65535}) {
    kept.clear();
    Live live = start({.sweeps = 2, .counter_period = period});
    push(live, scene, 0, 10);
    live.abandon_cube(cube);
    push(live, scene, 10, 11);
    live.push({scene.data(), {9, ThermalCamera::pixels}});
    push(live, scene, 20, 2 * cube);
    expect_error([&] { push(live, scene, cube + 20, cube + 21); }, "or a later one was due");
    push(live, scene, 2 * cube, 3 * cube);
    live.finish();
    EXPECT_EQ(story(), "0:311 1:311") << period;
    EXPECT_EQ(live.counts().lost_frames, 0);
  }
}

TEST_P(LiveCamera, TakesMostOfARoundOfTheCounterForAGap) {
  Live live = start({.sweeps = 2, .counter_period = 1200});
  for (Index i = 0; i < 10 * sweep_frames; i += i == 99 ? 900 : 1)
    live.push_stamped({&scene[i * 4 % scene.size()], {4}}, {.number = i % 1200});
  live.finish();
  EXPECT_EQ(story(), "0:gap 3:gap 4:311");
}

TEST_P(LiveCamera, FlagsARunningMeanAcrossAnUpdateOrALongGap) {
  const ThermalCamera later{.gain = 1.3};
  const std::vector<float> brighter = later.sweeps(311, 2);
  Live live = start({.deliver = Deliver::running_mean});
  push(live, scene, 0, 2 * sweep_frames);
  live.update(later.recipe());
  push(live, brighter, 2 * sweep_frames, 4 * sweep_frames);
  push(live, brighter, 100 * sweep_frames, 102 * sweep_frames);
  live.finish();
  EXPECT_EQ(story(), "1:311 2:gap 3:311 100:gap 101:311");
}

TEST_P(LiveCamera, KnowsThatPackedViewsClipToo) {
  std::vector<std::uint16_t> view(std::size_t{64} * 2, 100);
  view[40] = 4095;
  view[41] = 4094;
  std::vector<std::uint8_t> buffers(std::size_t{64} * 3, 1);
  std::fill_n(&buffers[60], 3, 0x77);
  Recipe recipe = recipe_for(std::string(usual_stages) + ", ratio: {background: view}");
  recipe.sources.emplace("view", ConstArray(view.data(), {64, 2}));
  start(recipe, {{SampleType::uint16}, {2}}, {.frames = 64, .packing = Packing::mono12p})
      .push({buffers.data(), {64, 3}});
  EXPECT_EQ(kept.at(0).flags[0] & flag::saturated, flag::saturated);
  EXPECT_EQ(kept.at(0).flags[1] & flag::saturated, 0);
}

TEST_P(LiveCamera, DeliversEachSweepWithItsOwnViews) {
  Live live = start({.deliver = Deliver::sweeps});
  push(live, scene, 0, sweep_frames);
  push(live, camera.sweeps(295, 2), sweep_frames, 2 * sweep_frames + 5);
  push(live, scene, 5 * sweep_frames, 7 * sweep_frames);
  live.finish();
  EXPECT_EQ(story(), "0:311 1:295 2:gap 5:311 6:311");
  for (const Kept& own : kept) EXPECT_EQ(own.facts.sweep, own.facts.number % 2);
  expect_error([&] { start({.sweeps = 3, .deliver = Deliver::sweeps}); }, "must be even");
}

TEST_P(LiveCamera, GivesEachSweepItsOwnMapAndBackground) {
  const std::vector<std::uint16_t> frames = counts({3, 64, 5}, 1);
  const std::vector<std::uint16_t> views = counts({3, 64, 5}, 1, 2);
  const std::vector<std::uint16_t> darks = counts({3, 1, 5}, 0, 3);
  Recipe recipe = recipe_for(std::string("dark: {frame: darks}, ") + usual_stages +
                             ", ratio: {background: views, result: transmittance}");
  recipe.sources = {{"views", {views.data(), {3, 64, 5}}}, {"darks", {darks.data(), {3, 1, 5}}}};
  start(recipe, {{SampleType::uint16}, {5}},
        {.frames = 64, .sweeps = 3, .deliver = Deliver::sweeps})
      .push({frames.data(), {192, 5}});
  recipe.overrides.emplace_back("input.opd_axis=1");
  std::vector<float> delivered;
  for (const Kept& own : kept) std::ranges::copy(own.spectra, std::back_inserter(delivered));
  EXPECT_LT(
      relative_distance(delivered, restored(recipe, {frames.data(), {3, 64, 5}}, execution())),
      1e-6);
}

TEST_P(LiveCamera, KeepsARunningMeanOfWholeSweeps) {
  Live live = start({.sweeps = 4, .deliver = Deliver::running_mean});
  push(live, scene, 0, 5 * sweep_frames + 3);
  push(live, camera.sweeps(300, 2), 5 * sweep_frames + 4, 10 * sweep_frames);
  live.finish();
  push(live, scene, 0, 4 * sweep_frames);
  live.finish();
  // Radiance is convex in the temperature, so a mix reads above the mean of the two.
  ASSERT_EQ(kept.size(), 8);
  for (const auto& [place, kelvin] : {std::pair{3, 308.36}, {4, 305.65}, {5, 302.87}})
    EXPECT_NEAR(kept[place].spectra[0], kelvin, 0.03);
  EXPECT_EQ(kept[6].facts.first_frame.number, 6 * sweep_frames);
  EXPECT_EQ(kept[6].facts.last_frame.number, 10 * sweep_frames - 1);
  kept.erase(kept.begin() + 3, kept.begin() + 6);
  EXPECT_EQ(story(), "3:311 4:311 5:gap 9:300 13:311");
}

TEST_P(LiveCamera, TakesNewViewsBetweenCubes) {
  const ThermalCamera later{.gain = 1.3};
  Live live = start({.sweeps = 2});
  const Products& first = live.products();
  push(live, scene, 0, sweep_frames);
  EXPECT_EQ(live.update(ThermalCamera{.gain = 2}.recipe()), 1);
  Recipe recipe = later.recipe();
  recipe.overrides.emplace_back("stages.crop.max=1070");
  EXPECT_EQ(live.update(recipe), 2);
  recipe.overrides.emplace_back("stages.crop.max=1");
  expect_error([&] { live.update(recipe); }, "lies above max");
  push(live, scene, sweep_frames, 2 * sweep_frames);
  push(live, later.sweeps(305, 2), 2 * sweep_frames, 4 * sweep_frames);
  live.finish();
  EXPECT_EQ(story(), "0:311 1:305");
  EXPECT_EQ(kept[0].facts.recipe, 0);
  EXPECT_EQ(kept[1].facts.recipe, 2);
  EXPECT_EQ(first.axis, std::vector{1000.0});
  EXPECT_EQ(live.products().axis, (std::vector{1000.0, 1062.5}));
}

TEST_P(LiveCamera, GoesOnWhileAnUpdateIsUnderWay) {
  const std::vector<std::uint16_t> frames = counts({64, 5}, 0);
  std::counting_semaphore<> has_begun(0);
  std::atomic<bool> may_end = false;
  Recipe slow = recipe_for(std::string("callback: {name: hold}, ") + usual_stages +
                           ", ratio: {background: views}");
  slow.sources.emplace("views", ConstArray(frames.data(), {64, 5}));
  slow.callbacks["hold"] = [&](const StageView& /*view*/) {
    has_begun.release();
    may_end.wait(false);
  };
  Live live = start(recipe_for(usual_stages), {{SampleType::uint16}, {5}}, {.frames = 64});
  std::jthread updater([&] { live.update(slow); });
  has_begun.acquire();
  for (int cube = 0; cube < 5; ++cube) live.push({frames.data(), {64, 5}});
  live.finish();
  EXPECT_EQ(live.counts().delivered, 5);
  may_end = true;
  may_end.notify_all();
  updater.join();
  live.push({frames.data(), {64, 5}});
  live.finish();
  EXPECT_EQ(kept[4].facts.recipe, 0);
  EXPECT_EQ(kept[5].facts.recipe, 1);
}

TEST_P(LiveCamera, FlagsTheLinesAcrossAGapAndNoOthers) {
  constexpr Index frame_pixels = Index{3} * 32;
  const std::vector<std::uint16_t> frames = counts({300, 3, 32}, 2);
  for (const char* speed : {"1", "-0.8"}) {
    kept.clear();
    const Recipe recipe =
        recipe_for(usual_stages, {std::string("instrument.scan.columns_per_frame=") + speed});
    const std::vector<float> whole = restored(recipe, {frames.data(), {300, 3, 32}}, execution());
    Live live = start(recipe, {{SampleType::uint16}, {3, 32}}, {});
    for (Index i = 0; i < 300; ++i) {
      if (i != 70 && i != 71 && (i < 150 || i >= 200))
        live.push_stamped({&frames[i * frame_pixels], {3, 32}}, {.number = i});
    }
    live.finish();
    const bool is_whole_speed = speed == std::string("1");
    const Index crossing = is_whole_speed ? 31 : 39;
    const Index margin = is_whole_speed ? 0 : 5;
    EXPECT_EQ(live.counts().dropped, 50 + crossing);
    EXPECT_EQ(live.counts().delivered, 250 - 2 * crossing);
    for (const Kept& line : kept) {
      const Index number = line.facts.number;
      EXPECT_EQ(line.has_gap(), number >= 70 - crossing - margin && number <= 71 + margin)
          << number;
      // The lines beside the long gap are as those at the ends of a flight.
      if (line.has_gap() || (number >= 150 - crossing - margin && number < 200 + margin)) continue;
      EXPECT_TRUE(std::equal(line.spectra.begin(), line.spectra.end(),
                             &whole[number * line.spectra.size()]))
          << number;
      EXPECT_EQ(line.facts.first_frame.number, number);
      EXPECT_EQ(line.facts.last_frame.number, number + crossing);
    }
    expect_error(
        [&] { live.update(recipe_for(usual_stages, {"instrument.scan.columns_per_frame=2"})); },
        "cannot change");
  }
}

TEST_P(LiveCamera, BeginsANewFlightWhenOneIsAbandoned) {
  const std::vector<std::uint16_t> frames = counts({60, 3, 32}, 2);
  const Recipe recipe = recipe_for(usual_stages, {"instrument.scan.columns_per_frame=0.8"});
  Live live = start(recipe, {{SampleType::uint16}, {3, 32}}, {});
  for (int flight = 0; flight < 2; ++flight) {
    live.push({frames.data(), {60, 3, 32}});
    live.abandon_cube();
  }
  live.finish();
  ASSERT_EQ(kept.size(), 42);
  for (int line = 0; line < 21; ++line) EXPECT_EQ(kept[line].spectra, kept[21 + line].spectra);
}

/// Bit by bit, as GenICam's pixel format naming convention and GigE Vision lay them out.
void put_pixel(std::vector<std::uint8_t>& bytes, Index row_start, Index pixel, unsigned value,
               Packing packing) {
  for (Index bit = 0; bit < (packing == Packing::none ? 16 : 12); ++bit) {
    Index place = (packing == Packing::none ? 16 : 12) * pixel + bit;
    if (packing == Packing::mono12_packed && pixel % 2 == 0) place += bit < 4 ? 8 : -4;
    std::uint8_t& byte = bytes[row_start + place / 8];
    byte =
        static_cast<std::uint8_t>((byte & ~(1U << place % 8)) | (value >> bit & 1U) << place % 8);
  }
}

TEST_P(LiveCamera, TakesBuffersAsTheCameraFillsThem) {
  for (const Packing packing : {Packing::none, Packing::mono12p, Packing::mono12_packed}) {
    for (const auto& [columns, pitch, header] : {std::tuple<Index, Index, Index>{16, 0, 0},
                                                 {13, 0, 1},
                                                 {13, 29, 2},
                                                 {1, 0, 3},
                                                 {20, 40, 0},
                                                 {3001, 0, 1},
                                                 {3001, 6010, 1}}) {
      if (packing == Packing::none && pitch + header == 0) continue;
      std::vector<std::uint16_t> pixels = counts({4, 3, columns}, 0);
      for (std::uint16_t& value : pixels) value = static_cast<std::uint16_t>(value * 37 % 4095);
      pixels[0] = 4095;
      const Index bits = packing == Packing::none ? 16 : 12;
      const Index bytes =
          pitch > 0 ? (header + 3) * pitch : ((header + 3) * columns * bits + 7) / 8;
      std::vector<std::uint8_t> buffers(4 * bytes, 0xa5);
      std::vector<float> expected(pixels.size());
      for (Index i = 0; i < std::ssize(pixels); ++i) {
        const Index frame = i / (3 * columns);
        const Index row = header + i / columns % 3;
        put_pixel(buffers, frame * bytes + row * pitch,
                  (pitch > 0 ? 0 : row * columns) + i % columns, pixels[i], packing);
        expected[i % (3 * columns) * 4 + frame] = pixels[i];
      }
      kept.clear();
      Live live =
          start(recipe_for("nonlinearity: {coefficients: 1}"), {{SampleType::uint16}, {3, columns}},
                {.frames = 4, .packing = packing, .row_pitch = pitch, .header_rows = header});
      live.push({buffers.data(), {4, bytes}});
      live.finish();
      EXPECT_EQ(kept.at(0).spectra, expected) << columns << " " << pitch;
      EXPECT_EQ(kept[0].flags[0], packing == Packing::none ? 0 : flag::saturated);
      expect_error(
          [&, &size = bytes] {
            live.push({buffers.data(), {size + 1}});
          },
          "bytes of the camera's buffer");
    }
  }
}

TEST(LiveCameras, RefuseFormatsThatCannotBe) {
  const auto start = [](SampleType type, const LiveOptions& options) {
    return Live(recipe_for(usual_stages), {{type}, {3, 8}}, options,
                [](const Delivery& /*cube*/) {});
  };
  expect_error([&] { start(SampleType::uint16, {.frames = 64, .row_pitch = 10}); },
               "Give it in bytes");
  expect_error([&] { start(SampleType::uint8, {.frames = 64, .packing = Packing::mono12p}); },
               "uint16");
  expect_error([&] { start(SampleType::uint8, {.frames = 64, .header_rows = -1}); }, "header_rows");
  expect_error([&] { start(SampleType::uint8, {.frames = 64, .counter_period = -1}); },
               "counter_period");
}

}  // namespace
}  // namespace centerburst::test
