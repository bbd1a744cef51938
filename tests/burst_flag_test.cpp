// The flag no_burst, on every path that searches for a ZPD.

#include <fmt/core.h>

#include "tests/support/backends.hpp"
#include "tests/support/signals.hpp"

namespace centerburst::test {
namespace {

class BurstFlag : public OnEveryBackend {
 protected:
  /// The first three rows have a centre burst, and the others have none that stands out.
  static Cube mixed_rows(Index samples, SampleType type) {
    const Index zpd = samples / 4;
    const auto with_noise = [&](const Row& row, int seed) {
      return row + noise(samples, seed, -3, 3);
    };
    const auto burst = [&](double height) {
      return interferogram(samples, static_cast<double>(zpd) + 0.2, {{0.22, 0.08, height}}, 0.3,
                           10000);
    };
    Row single_sample(samples, 10000);
    single_sample[zpd] += 5000;
    Row spike = burst(2000);
    spike[samples - 9] += 2500;
    Row dropout = burst(samples < 500 ? 6000 : 50);
    dropout[samples - 9] = 0;
    Row drift = burst(300);
    for (Index i = 0; i < samples; ++i)
      drift[i] += 2000 * std::cos(5 * static_cast<double>(i) / static_cast<double>(samples));
    Cube cube{{burst(4000), burst(-150), single_sample, spike, dropout, drift, Row(samples, 10000),
               tone(samples, 0.13, 0, 3000, 10000)},
              type};
    for (int i = 0; i < std::ssize(cube.rows); ++i) cube.rows[i] = with_noise(cube.rows[i], i);
    return cube;
  }
};
ON_EVERY_BACKEND(BurstFlag);

TEST_P(BurstFlag, TellsABurstFromSpikesDriftsAndNoise) {
  std::vector<std::uint32_t> expected(8, flag::no_burst);
  std::fill_n(expected.begin(), 3, 0);
  for (const Index samples : {64, 100, 256, 1000, 2048, 5000, 20000}) {
    for (const SampleType type :
         {SampleType::uint16, SampleType::int16, SampleType::float32, SampleType::float64}) {
      for (const std::string chain :
           {"dc_removal, phase_correction, fft", "dc_removal, fft: {length: 50}", "dc_removal, zpd",
            "nonlinearity: {coefficients: [1, 1e-7]}, dc_removal, fft: {zero_fill: 2}"}) {
        SCOPED_TRACE(fmt::format("{} samples of {}: {}", samples, to_string(type), chain));
        EXPECT_EQ(restore(chain, mixed_rows(samples, type)).flags, expected);
      }
    }
  }
}

TEST_P(BurstFlag, IsForAZpdThatIsSearchedFor) {
  const Cube cube = mixed_rows(1000, SampleType::uint16);
  EXPECT_EQ(restore("dc_removal, zpd: {index: 250}, fft", cube).flags,
            std::vector<std::uint32_t>(8));
  // The spike lies outside the range.
  EXPECT_EQ(restore("dc_removal, zpd: {search: [200, 300]}, fft", cube).flags[3], 0);
  EXPECT_NE(restore("dc_removal, zpd: {search: [400, 500]}, fft", cube).flags[0] & flag::no_burst,
            0);
  EXPECT_EQ(restore("dc_removal: {method: linear}, fft", cube).flags[0], 0);
  EXPECT_EQ(restore("fft", cube).flags[0], flag::no_burst);
}

TEST_P(BurstFlag, NeverFailsValidationAtTheBrinkOfItsRule) {
  for (const Index samples : {16, 48, 200}) {
    Cube cube{{}, SampleType::uint16};
    for (int i = 0; i < 1500; ++i) {
      cube.rows.push_back(interferogram(samples, 7.3, {{0.2, 0.1, 0.01 * i}}, i, 40000) +
                          noise(samples, i, -2, 2));
    }
    for (const std::string chain : {"dc_removal, fft: {length: 256}",
                                    "dc_removal: {method: linear}, fft", "dc_removal, zpd"}) {
      const Restored restored = restore(chain, cube);
      EXPECT_LT(restored.largest_error, accuracy) << samples << " samples: " << chain;
      EXPECT_GT(std::ranges::count(restored.flags, flag::no_burst), 50);
      EXPECT_GT(std::ranges::count(restored.flags, 0), 50);
    }
  }
}

}  // namespace
}  // namespace centerburst::test
