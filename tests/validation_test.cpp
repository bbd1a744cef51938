#include <fmt/core.h>

#include <algorithm>

#include "centerburst/error.hpp"
#include "pipeline/processor.hpp"
#include "pipeline/runner.hpp"
#include "pipeline/tile_buffer.hpp"
#include "pipeline/validator.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/signals.hpp"

namespace centerburst::test {
namespace {

using Validation = OnEveryBackend;
ON_EVERY_BACKEND(Validation);

constexpr const char* usual_chain = "dc_removal, apodization, phase_correction, fft";
constexpr double default_tolerance = 1e-4;

/// Moves a hundredth of the window from its cosine to its constant, so that its centre stays 1.
void bend_window(Op& op) {
  if (auto* weigh = get_op<op::Weigh>(op);
      weigh != nullptr && weigh->kind == op::Weigh::Kind::window) {
    weigh->window.shape.terms[0] += 0.005;
    weigh->window.shape.terms[1] -= 0.005;
  }
}

TEST_P(Validation, NoiseFreeTonesPass) {
  for (const Index samples : {256, 2000, 4096, 20000}) {
    Cube cube;
    for (const double frequency : {0.125, 0.25, 0.1234567, 0.01, 0.499}) {
      for (const double phase : {0.0, 1.0})
        cube.rows.push_back(tone(samples, frequency, phase, 9000, 20000));
    }
    for (const SampleType type : {SampleType::uint16, SampleType::float32, SampleType::float64}) {
      cube.type = type;
      EXPECT_LT(restore(usual_chain, cube).largest_error, accuracy)
          << samples << " of " << to_string(type);
      const std::string centred =
          fmt::format("dc_removal, zpd: {{index: {}}}, phase_correction, fft", samples / 2);
      EXPECT_LT(restore(centred, cube).largest_error, accuracy)
          << samples << " of " << to_string(type);
    }
  }
}

TEST_P(Validation, AZpdHalfwayBetweenTwoSamplesPasses) {
  Cube cube{{}, SampleType::float64};
  for (const double phase : {0.0, 1e-9, -1e-9, 1.5707963267948966}) {
    cube.rows.push_back(interferogram(512, 100.5, {{0.1, 0.03, 1000}}, phase, 0.1));
  }
  for (const SampleType type : {SampleType::float32, SampleType::float64}) {
    cube.type = type;
    EXPECT_LT(restore(usual_chain, cube).largest_error, accuracy);
  }
}

TEST_P(Validation, APixelThatItsFitExplainsEntirelyPasses) {
  Row ramp(500);
  for (Index i = 0; i < 500; ++i) ramp[i] = static_cast<double>(1000 + 3 * i);
  EXPECT_LT(
      restore("dc_removal: {method: linear}, phase_correction, fft", {{ramp}, SampleType::uint16})
          .largest_error,
      accuracy);
}

TEST_P(Validation, InjectedFaultsFail) {
  if (is_reference()) GTEST_SKIP() << "the reference runs no ops";
  const Cube cube{
      {interferogram(1000, 100.3, {{0.2, 0.002, 5000}}, 0.3, 20000) + noise(1000, 1, -5, 5)}};
  const auto error_with = [&](const std::function<void(Op&)>& fault) {
    return restore(usual_chain, cube, {.tamper = fault}).largest_error;
  };
  EXPECT_GT(error_with(bend_window), default_tolerance);
  EXPECT_GT(error_with([](Op& op) {
              if (auto* transform = get_op<op::Transform>(op)) transform->scale *= 1.001;
            }),
            default_tolerance);
  EXPECT_GT(error_with([](Op& op) {
              auto* ramp = get_op<op::Weigh>(op);
              if (ramp != nullptr && ramp->kind == op::Weigh::Kind::smooth_ramp)
                ramp->kind = op::Weigh::Kind::linear_ramp;
            }),
            default_tolerance);
  EXPECT_GT(error_with([](Op& op) {
              if (auto* find = get_op<op::FindZpd>(op)) find->first = 300;
            }),
            default_tolerance);
}

TEST_P(Validation, WhiteNoiseExposesAWrongWindowThatSmoothDataHides) {
  if (is_reference()) GTEST_SKIP() << "the reference runs no ops";
  const Cube smooth{{interferogram(2000, 1000, {{0.2, 0.05, 5000}})}};
  EXPECT_LT(restore(usual_chain, smooth, {.tamper = bend_window}).largest_error, default_tolerance);

  const Config config = make_config(usual_chain);
  Chain chain = ChainSet(config, {{3, 2000}, {SampleType::float32}}, NoSources()).results.front();
  std::ranges::for_each(chain.program.ops, bend_window);
  const auto backend =
      Processor(present_backends(config.run).front(), config.run).make_backend(chain);
  TileBuffer buffer(chain.program, {3});
  try {
    Validator(chain, default_tolerance)
        .check_noise(0, {3}, {3}, [&](const Box& pixels, Index first) {
          Tile tile = buffer.make_tile(pixels, 1);
          fill_with_noise(chain.program, tile, first, buffer.samples());
          backend->make_executor({3}, Memory::host)->run(tile);
          return tile;
        });
    FAIL() << "the wrong window passed";
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::validation) << error.what();
  }
}

/// Faults that smooth data hide, or that are barely beyond the tolerance.
std::vector<std::pair<std::string, std::function<void(Op&)>>> subtle_faults() {
  const auto in_weights = [](op::Weigh::Kind kind, const std::function<void(op::Weigh&)>& fault) {
    return [=](Op& op) {
      if (auto* weigh = get_op<op::Weigh>(op); weigh != nullptr && weigh->kind == kind)
        fault(*weigh);
    };
  };
  const auto bend = [](double share) {
    return [share](op::Weigh& weigh) {
      weigh.window.shape.terms[0] += share;
      weigh.window.shape.terms[1] -= share;
    };
  };
  using enum op::Weigh::Kind;
  return {{"window", in_weights(window, bend(0.0005))},
          {"phase window", in_weights(phase_segment, bend(0.0005))},
          {"ramp", in_weights(smooth_ramp, [](op::Weigh& weigh) { weigh.kind = linear_ramp; })},
          {"scale", [](Op& op) {
             if (auto* transform = get_op<op::Transform>(op)) transform->scale *= 1.0002;
           }}};
}

TEST_P(Validation, TwoPixelsOfNoiseShowAFaultOfALongScanAsEightDo) {
  if (is_reference()) GTEST_SKIP() << "the reference runs no ops";
  constexpr Index samples = Index{1} << 17;
  const Config config = make_config(usual_chain);
  Cube eight;
  for (std::uint64_t seed = 0; seed < 8; ++seed) eight.rows.push_back(noise(samples, seed, 0, 1));

  for (const auto& [name, fault] : subtle_faults()) {
    Chain chain =
        ChainSet(config, {{1, samples}, {SampleType::float32}}, NoSources()).results.front();
    std::ranges::for_each(chain.program.ops, fault);
    const auto backend =
        Processor(present_backends(config.run).front(), config.run).make_backend(chain);
    TileBuffer buffer(chain.program, {1});
    Validator validator(chain, 1);
    std::vector<Index> zpds;
    for (Index job = 0; job < noise_jobs(chain.program); ++job) {
      validator.check_noise(job, {1}, {1}, [&](const Box& pixels, Index first) {
        Tile tile = buffer.make_tile(pixels, 1);
        fill_with_noise(chain.program, tile, first, buffer.samples());
        backend->make_executor({1}, Memory::host)->run(tile);
        zpds.push_back(*tile.zpd);
        return tile;
      });
    }
    EXPECT_EQ(zpds, (std::vector{samples / 3, 2 * samples / 3}));
    const double error = validator.tally().largest_error;
    const double of_eight = restore(usual_chain, eight, {.tamper = fault}).largest_error;
    EXPECT_GT(error, default_tolerance) << name;
    // The phase rests on so few samples that one set of eight differs from the next by a third.
    EXPECT_GT(error, (name == "phase window" ? 0.75 : 0.98) * of_eight) << name;
  }
}

TEST_P(Validation, ARunOnSmoothLongScansFindsAWrongWindowWithAnyThreads) {
  if (is_reference()) GTEST_SKIP() << "the reference runs no ops";
  constexpr Index samples = 150'000;
  const Row scan = interferogram(samples, 70'000, {{0.2, 0.05, 5000}});
  const ArraySource input({scan.data(), {1, samples}});
  const auto run = [&](Index threads, const std::function<void(Op&)>& fault) {
    Config config = make_config(usual_chain);
    config.run.set("threads", threads);
    engine::Plan plan(config, {{1, samples}, {SampleType::float64}}, NoSources());
    auto& chain = const_cast<Chain&>(plan.spectra());
    std::ranges::for_each(chain.program.ops, fault);
    plan.fit({{present_backends(config.run).front(), config.run}, input.storage()});
    plan.restore_sources();
    std::vector<float> results(chain.program.output_floats);
    ArraySink sink;
    sink.add(Part::spectra, results.data(), chain.output.pixels, chain.program.output_bytes());
    engine::Runner runner(plan);
    runner.run(input, sink);
    return runner.validation().noise_pixels;
  };
  for (const Index threads : {1, 2, 5}) {
    EXPECT_EQ(run(threads, [](Op& /*op*/) {}), 2) << threads << " threads";
    try {
      run(threads, subtle_faults().front().second);
      ADD_FAILURE() << "the wrong window passed with " << threads << " threads";
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find("white-noise"), std::string::npos) << error.what();
    }
  }
}

TEST(ValidationSample, IsSpreadOverTheWholeCube) {
  EXPECT_EQ(sample_of_pixels(3), (std::vector<Index>{0, 1, 2}));
  const std::vector<Index> sample = sample_of_pixels(Index{256} * 1024);
  ASSERT_EQ(sample.size(), 256);
  for (Index i = 0; i < 256; ++i) EXPECT_EQ(sample[i] / 1024, i);
  EXPECT_LT(std::ranges::count_if(sample, [](Index pixel) { return pixel % 1024 == 0; }), 5);
  EXPECT_EQ(sample.back(), 256 * 1024 - 1);
}

}  // namespace
}  // namespace centerburst::test
