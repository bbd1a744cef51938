// The corrections against the reference, on data that float32 alone could not correct.

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "centerburst/flags.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/signals.hpp"

namespace centerburst::test {
namespace {

using Corrections = OnEveryBackend;
ON_EVERY_BACKEND(Corrections);

/// Fringes of a few counts on a pedestal of 40,000 that drifts by thousands.
Cube weak_fringes(Index samples, SampleType type, double unit = 1) {
  Cube cube{{}, type};
  const Index zpd = samples / 3;
  for (Index pixel = 0; pixel < 3; ++pixel) {
    Row& row = cube.rows.emplace_back(noise(samples, pixel, -1, 1));
    for (Index i = 0; i < samples; ++i) {
      const double u = static_cast<double>(i) / static_cast<double>(samples);
      const auto t = static_cast<double>(i - zpd);
      const double drift = pixel == 0 ? 0 : pixel == 1 ? 3000 * u : 4000 * u * (u - 0.7);
      row[i] = unit * (row[i] + 40000 + drift + 20 * std::exp(-t * t / 18) * std::cos(1.1 * t));
    }
  }
  return cube;
}

const std::vector<std::string> correction_lists{
    "dc_removal",
    "nonlinearity: {coefficients: [1, 1e-6]}, dc_removal",
    "nonlinearity: {coefficients: [0.9, 1e-6, 0, 0, 0, 0, 0, 0, 0, 0, 1e-48]}, dc_removal",
    "dc_removal: {method: linear}",
    "dc_removal: {method: polynomial, order: 2}",
    "dc_removal: {method: polynomial, order: 15}",
    "brightness_correction, dc_removal",
    "brightness_correction: {cutoff: 480}, dc_removal",
    ("nonlinearity: {coefficients: [1, 1e-7]}, despike, brightness_correction, "
     "dc_removal: {method: linear}"),
    "zpd: {index: 9}, apodization, nonlinearity: {coefficients: [2]}, dc_removal"};

TEST_P(Corrections, KeepWeakFringesUnderAPedestal) {
  if (is_reference()) GTEST_SKIP() << "the others are compared with it";
  for (const Index samples : {60, 250, 2000, 9000}) {
    for (const SampleType type :
         {SampleType::uint16, SampleType::int32, SampleType::float32, SampleType::float64}) {
      for (const std::string& corrections : correction_lists) {
        SCOPED_TRACE(fmt::format("{} samples of {}: {}", samples, to_string(type), corrections));
        EXPECT_LT(restore(corrections + ", fft", weak_fringes(samples, type)).largest_error,
                  accuracy);
      }
    }
  }
}

/// The curve's slope changes so much over the taller pixels that a turning point could lie there.
TEST_P(Corrections, FindTheZpdOfNeighboursOnAStrongCurve) {
  for (const Index samples : {60, 128, 500, 2000}) {
    Cube cube{{}, SampleType::uint16};
    for (Index pixel = 0; pixel < 21; ++pixel) {
      Row& row = cube.rows.emplace_back(noise(samples, pixel, 29990, 30010));
      row[10 + pixel] = pixel % 3 == 1 ? 50000 : 33000;
      // Farther from the mean as counted, but the curve has fallen back there.
      if (pixel % 3 == 1) row[50] = 65000;
    }
    const Restored restored =
        restore(fmt::format("nonlinearity: {{coefficients: [1, -1e-5]}}, dc_removal, apodization, "
                            "phase_correction, fft: {{length: {}}}",
                            std::bit_ceil<std::size_t>(samples)),
                cube);
    for (Index pixel = 0; pixel < 21; ++pixel)
      EXPECT_EQ(restored.zpd[pixel], 10 + pixel) << samples;
    EXPECT_LT(restored.largest_error, accuracy) << samples;
  }
}

/// In whole counts many swings tie for the burst, and a gain rounds each in its own way.
TEST_P(Corrections, SpareTheSameStretchWhateverTheGain) {
  Cube cube{{}, SampleType::uint16};
  for (Index pixel = 0; pixel < 200; ++pixel) {
    Row& row = cube.rows.emplace_back(noise(256, pixel, 39999.4, 40000.6));
    row[pixel + 20] += 300;
  }
  const Restored plain = restore("despike, dc_removal, fft", cube);
  for (const char* curve : {"0.987", "1.013, 1e-9"}) {
    const Restored scaled = restore(
        fmt::format("nonlinearity: {{coefficients: [{}]}}, despike, dc_removal, fft", curve), cube);
    EXPECT_EQ(scaled.flags, plain.flags) << curve;
    EXPECT_LT(scaled.largest_error, accuracy) << curve;
  }
}

TEST_P(Corrections, RepairASpikeOnASlopeAsTheReferenceDoes) {
  if (is_reference()) GTEST_SKIP() << "the others are compared with it";
  for (const Index samples : {60, 128, 256}) {
    Cube cube{{}, SampleType::uint16};
    for (Index pixel = 0; pixel < 20; ++pixel) {
      Row& row = cube.rows.emplace_back(noise(samples, pixel, 39999, 40001));
      for (Index i = 0; i < samples; ++i)
        row[i] += 3000 * static_cast<double>(i) / static_cast<double>(samples);
      row[20 + pixel] += 9000;
    }
    const Restored restored =
        restore("despike: {guard: 0}, dc_removal: {method: linear}, fft", cube);
    EXPECT_LT(restored.largest_error, accuracy) << samples;
    EXPECT_NE(restored.flags[0] & flag::spike_repaired, 0) << samples;
  }
}

TEST_P(Corrections, DoNotDependOnTheSamplesUnit) {
  if (is_reference()) GTEST_SKIP() << "the others are compared with it";
  for (const double unit : {1e-25, 1e30}) {
    Cube cube = weak_fringes(500, SampleType::float64, unit);
    cube.rows[0][400] += 300 * unit;
    const Restored restored = restore(
        "despike, brightness_correction, dc_removal: {method: polynomial, order: 3}, fft", cube);
    EXPECT_LT(restored.largest_error, accuracy) << unit;
    EXPECT_EQ(restored.flags[0], flag::spike_repaired) << unit;
  }
}

TEST_P(Corrections, AreAppliedHoweverManyThereAre) {
  std::string stages;
  for (int i = 0; i < 60; ++i) stages += "nonlinearity: {coefficients: [1.01]}, ";
  const Cube cube = weak_fringes(128, SampleType::uint16);
  const Restored once = restore("dc_removal, fft", cube);
  const Restored often = restore(stages + "dc_removal, fft", cube);
  EXPECT_NEAR(std::abs(often.spectra[0][22] / once.spectra[0][22]), std::pow(1.01, 60), 1e-5);
}

/// Most samples never meet the full rule, so a low threshold and spikes at every place test the
/// screen.
TEST_P(Corrections, FindTheSameSpikesAsTheReference) {
  if (is_reference()) GTEST_SKIP() << "the others are compared with it";
  for (const Index samples : {33, 47, 64, 301}) {
    for (const double threshold : {3.0, 4.5, 8.0}) {
      Cube cube{{}, SampleType::uint16};
      for (Index place = 0; place < samples; ++place) {
        const double spread = place % 3 == 0 ? 0.6 : 20;
        Row& row = cube.rows.emplace_back(noise(samples, place, 40000 - spread, 40000 + spread));
        // Near the threshold: even noise has a deviation of 0.58 of its reach.
        row[place] += (place % 2 == 0 ? 0.7 : -0.7) * threshold * std::max(spread, 2.0);
        row[(place * 7 + 3) % samples] += place % 4 == 0 ? 9000 : 0;
      }
      const Restored restored = restore(
          fmt::format("despike: {{threshold: {}, guard: 1}}, dc_removal, fft", threshold), cube);
      SCOPED_TRACE(fmt::format("{} samples, threshold {}", samples, threshold));
      EXPECT_LT(restored.largest_error, accuracy);
      EXPECT_GT(std::ranges::count_if(
                    restored.flags, [](auto flags) { return (flags & flag::spike_repaired) != 0; }),
                samples / 4);
    }
  }
}

using Lengths = OnEveryBackend;
ON_EVERY_BACKEND(Lengths);

/// They take every entry radix of the CPU, and on the GPU a phase that is interpolated.
TEST_P(Lengths, WithFewFactorsOfTwoAgreeWithTheReference) {
  if (is_reference()) GTEST_SKIP() << "the others are compared with it";
  for (const Index length : {66, 70, 72, 90, 168, 250, 375, 486, 686, 1000, 1372, 1500, 2000, 2025,
                             3000, 10000, 20000}) {
    Cube cube{{noise(length - 5, 1, 900, 1000), noise(length - 5, 2, 900, 1000)},
              SampleType::uint16};
    cube.rows[0][length / 3] = 9000;
    cube.rows[1][7] = 10;
    for (const char* phase :
         {"", "phase_correction,", "phase_correction: {method: mertz_signed, half_width: 4},",
          "phase_correction: {method: magnitude},"}) {
      const std::string stages =
          fmt::format("dc_removal, apodization, {} fft: {{length: {}}}", phase, length);
      EXPECT_LT(restore(stages, cube).largest_error, accuracy) << stages;
    }
  }
}

}  // namespace
}  // namespace centerburst::test
