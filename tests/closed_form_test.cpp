#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "centerburst/flags.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/direct_sum.hpp"

namespace centerburst::test {
namespace {

using ClosedForm = OnEveryBackend;
ON_EVERY_BACKEND(ClosedForm);

constexpr Band broad{0.22, 0.04, 1000};

double frequency_of(const Restored& restored, Index bin) {
  return restored.axis.coordinate(bin) * step_cm;
}

/// The largest distance of a pixel's spectrum from the band's, relative to the band's peak.
double distance_from(const Band& band, const Restored& restored, Index pixel = 0) {
  double largest = 0;
  for (Index k = 0; k < restored.axis.length; ++k) {
    const double expected = step_cm * band.density(frequency_of(restored, k));
    largest = std::max(largest, std::abs(restored.spectra[pixel][k] - expected));
  }
  return largest / (step_cm * band.density(band.centre));
}

TEST_P(ClosedForm, AGaussianBandComesBackAtItsAbsoluteScale) {
  const Cube cube{{interferogram(400, 200, {broad})}};
  for (const char* stages :
       {"fft", "phase_correction, fft", "phase_correction: {method: magnitude}, fft"}) {
    EXPECT_LT(distance_from(broad, restore(stages, cube)), 1e-5) << stages;
  }
}

TEST_P(ClosedForm, TheAreaUnderTheSpectrumIsTheHeightOfTheBurst) {
  const Restored restored =
      restore("apodization, phase_correction, fft", {{interferogram(777, 100, {broad})}});
  double area = 0;
  for (const auto& bin : restored.spectra[0]) area += bin.real() * restored.axis.coordinate(1);
  EXPECT_NEAR(area, broad.area, 1e-2);
}

TEST_P(ClosedForm, ZeroFillAndLengthKeepTheScale) {
  const Cube cube{{interferogram(311, 155, {broad})}};
  for (const auto& [options, bins] : {std::pair{"zero_fill: 1", 257},
                                      {"zero_fill: 3", 769},
                                      {"zero_fill: 16", 4097},
                                      {"length: 311", 156},
                                      {"length: 1009", 505},
                                      {"length: 100", 51}}) {
    const Restored restored = restore(fmt::format("phase_correction, fft: {{{}}}", options), cube);
    EXPECT_EQ(restored.axis.length, bins) << options;
    EXPECT_LT(distance_from(broad, restored), 1e-5) << options;
  }
}

TEST_P(ClosedForm, EachWayToGiveTheStepPutsAToneAtItsWavenumber) {
  // 2000 cm-1 sampled every 1/16000 cm has 8 samples a period.
  const Cube cube{{tone(1024, 0.125, 0, 1)}};
  for (const char* instrument :
       {"opd_step_cm: 6.25e-5", "laser_wavenumber: 16000, sample_spacing: 2",
        "laser_wavenumber: 4000, sample_spacing: 0.5"}) {
    const Restored restored = restore("zpd: {index: 512}, fft", cube, {.instrument = instrument});
    EXPECT_DOUBLE_EQ(restored.axis.coordinate(128), 2000) << instrument;
    EXPECT_DOUBLE_EQ(restored.axis.coordinate(512), 8000) << instrument;
    EXPECT_NEAR(restored.spectra[0][128].real(), 1024 * 6.25e-5, 1e-7) << instrument;
  }
}

TEST_P(ClosedForm, ALineOfDepthOneHalfKeepsItInASingleSidedScan) {
  constexpr double width = 0.002;
  const Band line{0.25, width,
                  -0.5 * broad.density(0.25) * width * std::sqrt(2 * std::numbers::pi)};
  // A phase error of 0.7 puts the largest sample beside the ZPD, which only the smooth ramp
  // forgives.
  for (const auto& [ramp, phase_error] : {std::pair{"smooth", 0.7}, {"linear", 0.0}}) {
    for (const double zpd : {64.0, 64.3, 1982.6}) {
      for (const double phase : {0.0, phase_error, std::numbers::pi}) {
        const Cube cube{{interferogram(2048, zpd, {broad, line}, phase, 30000)}};
        const Restored restored = restore(
            fmt::format("dc_removal, phase_correction: {{ramp: {}}}, fft: {{zero_fill: 2}}", ramp),
            cube);
        EXPECT_NEAR(restored.spectra[0][1024].real() / (step_cm * broad.density(0.25)), 0.5, 0.01)
            << ramp << " ramp, ZPD " << zpd << ", phase " << phase;
      }
    }
  }
}

TEST_P(ClosedForm, AComplexSpectrumCarriesThePhaseError) {
  const Restored restored =
      restore("zpd: {index: 100}, fft", {{interferogram(256, 100.25, {broad}, 0.4)}});
  ASSERT_TRUE(restored.axis.is_complex);
  for (const Index k : {40, 56, 70}) {
    const double phase = 0.4 - 2 * std::numbers::pi * 0.25 * frequency_of(restored, k);
    EXPECT_NEAR(std::arg(restored.spectra[0][k]), phase, 1e-5);
  }
}

TEST_P(ClosedForm, EveryWindowHasItsShape) {
  Row ones(301, 1);
  ones[100] = 2;
  for (const std::string& name : window_names()) {
    for (const WindowChoice& window : {WindowChoice{name, 200, 0}, WindowChoice{name, 60, 0.25}}) {
      const std::string options = window.edge_taper > 0 ? ", half_width: 60, edge_taper: 0.25" : "";
      const Restored restored =
          restore(fmt::format("apodization: {{window: {}{}}}", name, options), {{ones}});
      for (Index i = 0; i < 301; ++i) {
        const double u =
            static_cast<double>(std::abs(i - 100)) / static_cast<double>(window.half_width);
        ASSERT_NEAR(restored.spectra[0][i].real(), ones[i] * window_value(window, u), 2e-7)
            << name << " at " << i;
      }
    }
  }
}

TEST_P(ClosedForm, WeakFringesSurviveALargePedestalAndItsDrift) {
  constexpr Band weak{0.22, 0.04, 3};
  for (const auto& [method, slope, bow] : {std::tuple{"mean", 0.0, 0.0},
                                           {"linear", 900.0, 0.0},
                                           {"polynomial, order: 3", 900.0, 2000.0}}) {
    Row row = interferogram(3001, 1500, {weak}, 0, 40000.37);
    for (Index i = 0; i < std::ssize(row); ++i) {
      const double s = static_cast<double>(i) / 3000;
      row[i] += slope * s + bow * s * s * s;
    }
    const std::string stages =
        fmt::format("dc_removal: {{method: {}}}, phase_correction, fft", method);
    EXPECT_LT(distance_from(weak, restore(stages, {{row}, SampleType::float64})), 1e-5) << method;
    EXPECT_LT(restore(stages, {{row}, SampleType::float32}).largest_error, accuracy) << method;
    EXPECT_LT(restore(stages, {{row}, SampleType::uint16}).largest_error, accuracy) << method;
  }
}

TEST_P(ClosedForm, TheUnitOfTheSamplesDoesNotMatter) {
  for (const double area : {1e-24, 1e-6, 1e24}) {
    const Band band{0.22, 0.04, area};
    for (const SampleType type : {SampleType::float32, SampleType::float64}) {
      const Cube cube{{interferogram(500, 250, {band}, 0.5)}, type};
      EXPECT_LT(distance_from(band, restore("dc_removal, phase_correction, fft", cube)), 1e-5)
          << area;
    }
  }
}

TEST_P(ClosedForm, TheZpdIsTheFirstLargestExcursion) {
  Cube cube{{Row(200, 1000), Row(200, 1000), Row(200, 1000), Row(200, 1000)}};
  cube.rows[0][150] = 1500;
  cube.rows[1][199] = 400;
  cube.rows[2][70] = cube.rows[2][30] = cube.rows[2][158] = 1500;
  cube.rows[3][90] = 1500;
  cube.rows[3][20] = 500;
  for (const SampleType type : {SampleType::uint16, SampleType::int16, SampleType::float32}) {
    cube.type = type;
    EXPECT_EQ(restore("dc_removal, fft", cube).zpd, (std::vector{150, 199, 30, 20}));
    EXPECT_EQ(restore("fft", cube).zpd, (std::vector{150, 0, 30, 90}));
    EXPECT_EQ(restore("dc_removal, zpd: {index: 7}, fft", cube).zpd, (std::vector{7, 7, 7, 7}));
    const Restored searched = restore("dc_removal, zpd: {search: [60, 150]}, fft", cube);
    EXPECT_EQ(searched.zpd, (std::vector{150, 60, 70, 90}));
    EXPECT_EQ(searched.flags,
              (std::vector<std::uint32_t>{flag::zpd_at_edge, flag::zpd_at_edge | flag::no_burst, 0,
                                          flag::no_burst}));
  }
}

TEST_P(ClosedForm, WithoutAnyPhaseTheRealPartIsTaken) {
  // One sample, 40 past the ZPD and outside the phase segment: X = 2 dx exp(-2 pi i 40 k / M).
  Row row(129, 0);
  row[104] = 1;
  const Restored restored =
      restore("zpd: {index: 64}, phase_correction: {half_width: 8}, fft", {{row}});
  for (Index k = 0; k < restored.axis.length; ++k) {
    const double expected =
        2 * step_cm * std::cos(2 * std::numbers::pi * 40 * frequency_of(restored, k));
    ASSERT_NEAR(restored.spectra[0][k].real(), expected, 1e-5 * step_cm) << k;
  }
}

TEST_P(ClosedForm, CropKeepsBothEndsOfItsRange) {
  // Bins lie at whole multiples of 32 cm-1.
  const Variation exact_axis{.instrument = "opd_step_cm: 0.0001220703125"};
  const Cube cube{{noise(256, 1, 0, 1), noise(256, 2, 0, 1)}};
  for (const std::string chain : {"fft", "dc_removal, phase_correction, fft"}) {
    const Restored whole = restore(chain, cube, exact_axis);
    for (const auto& [crop, first, count] :
         {std::tuple{"crop: {min: 320, max: 640}", 10, 11},
          {"crop: {max: 0}", 0, 1},
          {"crop: {min: 4000}", 125, 4},
          {"crop: {min: 321}, crop: {min: 400, max: 2049}", 13, 52}}) {
      const Restored part = restore(chain + ", " + crop, cube, exact_axis);
      EXPECT_EQ(part.axis.coordinate(0), 32.0 * first) << crop;
      const auto begin = whole.spectra[1].begin() + first;
      EXPECT_EQ(part.spectra[1], std::vector(begin, begin + count)) << crop;
    }
  }
}

TEST_P(ClosedForm, ALongInterferogramIsAsAccurateAsAShortOne) {
  const Cube cube{{interferogram(100'003, 30'000.2, {broad}, 0.3, 20000)}, SampleType::float64};
  for (const char* length : {"zero_fill: 2", "length: 200000", "length: 100003"}) {
    const Restored restored =
        restore(fmt::format("dc_removal, phase_correction, fft: {{{}}}", length), cube);
    EXPECT_LT(distance_from(broad, restored), 1e-5) << length;
  }
}

}  // namespace
}  // namespace centerburst::test
