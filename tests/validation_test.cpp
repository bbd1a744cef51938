#include <fmt/core.h>

#include <algorithm>

#include "centerburst/error.hpp"
#include "pipeline/processor.hpp"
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
    Validator(chain, default_tolerance).check_noise({3}, [&](const Box& pixels, Index first) {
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
