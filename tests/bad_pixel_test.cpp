#include <algorithm>
#include <cmath>
#include <limits>

#include "centerburst/flags.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/signals.hpp"

namespace centerburst::test {
namespace {

using BadPixels = OnEveryBackend;
ON_EVERY_BACKEND(BadPixels);

const std::vector<std::string> tested_chains{
    "dc_removal, apodization, phase_correction, fft",
    "dc_removal: {method: linear}, apodization, phase_correction: {method: magnitude}, fft",
    "zpd: {search: [5, 90]}, apodization: {half_width: 20}, fft: {length: 301}",
    "zpd: {index: 40}, phase_correction, fft, crop: {min: 1000}", "dc_removal"};

Cube healthy_cube(SampleType type) {
  Cube cube{{}, type};
  for (std::uint64_t pixel = 0; pixel < 9; ++pixel) {
    cube.rows.push_back(interferogram(211, 40.2, {{0.2, 0.05, 50}}, 0, 60) +
                        noise(211, pixel, -2, 2));
  }
  return cube;
}

bool is_all_nan(const std::vector<std::complex<double>>& spectrum) {
  return std::ranges::all_of(spectrum, [](auto bin) { return std::isnan(bin.real()); });
}

bool is_all_zero(const std::vector<std::complex<double>>& spectrum) {
  return std::ranges::all_of(spectrum, [](auto bin) { return bin == 0.0; });
}

TEST_P(BadPixels, AreFlaggedAndLeaveTheirNeighboursBitsAlone) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  for (const SampleType type : {SampleType::float32, SampleType::float64}) {
    const Cube healthy = healthy_cube(type);
    Cube damaged = healthy;
    damaged.rows[1][210] = std::numeric_limits<double>::quiet_NaN();
    damaged.rows[3][0] = -infinity;
    damaged.rows[5] = Row(211, 0.1);
    damaged.rows[7] = Row(211, infinity);
    for (const std::string& chain : tested_chains) {
      SCOPED_TRACE(chain);
      const Restored before = restore(chain, healthy);
      const Restored after = restore(chain, damaged);
      // This search has no dc_removal, so no burst stands out above the pedestal.
      const std::uint32_t rest = chain.starts_with("zpd: {search") ? flag::no_burst : 0;
      EXPECT_EQ(after.flags,
                (std::vector<std::uint32_t>{rest, flag::not_finite, rest, flag::not_finite, rest,
                                            flag::constant, rest, flag::not_finite, rest}));
      for (const Index pixel : {1, 3, 7}) EXPECT_TRUE(is_all_nan(after.spectra[pixel]));
      EXPECT_TRUE(is_all_zero(after.spectra[5]));
      for (const Index pixel : {0, 2, 4, 6, 8})
        EXPECT_EQ(after.spectra[pixel], before.spectra[pixel]);
      EXPECT_LT(after.largest_error, accuracy);
    }
  }
}

TEST_P(BadPixels, FiniteMeansFiniteInFloat32) {
  Cube cube = healthy_cube(SampleType::float64);
  cube.rows.resize(2);
  cube.rows[0][7] = 1e300;
  std::fill(cube.rows[1].begin() + 50, cube.rows[1].end(), std::numeric_limits<float>::lowest());
  const Restored wide = restore(tested_chains.front(), cube);
  EXPECT_EQ(wide.flags, (std::vector<std::uint32_t>{flag::not_finite, flag::no_burst}));
  EXPECT_LT(wide.largest_error, accuracy);

  const Restored narrow = restore(tested_chains.front(), {{cube.rows[1]}, SampleType::float32});
  EXPECT_EQ(narrow.flags[0], flag::no_burst);
  EXPECT_LT(narrow.largest_error, accuracy);
}

TEST_P(BadPixels, ASignedIntegerAtItsMinimumIsSaturated) {
  for (const SampleType type : {SampleType::int8, SampleType::int16, SampleType::int32}) {
    Cube cube = healthy_cube(type);
    cube.rows.resize(2);
    cube.rows[0][40] = saturation_of(type).low;
    cube.rows[1][40] = saturation_of(type).low + 1;
    const Restored restored = restore(tested_chains.front(), cube);
    EXPECT_EQ(restored.flags[0] & flag::saturated, flag::saturated) << to_string(type);
    EXPECT_EQ(restored.flags[1] & flag::saturated, 0) << to_string(type);
  }
}

TEST_P(BadPixels, AnIntegerAtItsMaximumIsSaturated) {
  for (const SampleType type : {SampleType::uint8, SampleType::int8, SampleType::uint16,
                                SampleType::int16, SampleType::uint32, SampleType::int32}) {
    Cube cube = healthy_cube(type);
    cube.rows.resize(4);
    cube.rows[0][40] = saturation_of(type).high;
    cube.rows[1][40] = saturation_of(type).high - 1;
    cube.rows[2] = Row(211, saturation_of(type).high);
    cube.rows[3] = Row(211, 0);
    const Restored restored = restore(tested_chains.front(), cube);
    EXPECT_EQ(restored.flags,
              (std::vector<std::uint32_t>{flag::saturated, 0, flag::saturated | flag::constant,
                                          flag::constant}))
        << to_string(type);
    EXPECT_FALSE(is_all_zero(restored.spectra[0]));
    EXPECT_TRUE(is_all_zero(restored.spectra[2]));
  }
}

}  // namespace
}  // namespace centerburst::test
