#include "tests/support/direct_sum.hpp"

#include <fmt/core.h>

#include "core/random.hpp"
#include "tests/support/backends.hpp"

namespace centerburst::test {
namespace {

class AgainstTheDirectSum : public OnEveryBackend {
 protected:
  static void expect_match(const Formula& formula, const Cube& exact) {
    const Cube cube = exact.rounded();
    SCOPED_TRACE(fmt::format("{} samples of {}: {}", cube.rows[0].size(), to_string(cube.type),
                             formula.stages()));
    const Restored restored = restore(formula.stages(), cube);
    EXPECT_LT(restored.largest_error, accuracy);
    for (std::size_t pixel = 0; pixel < cube.rows.size(); ++pixel) {
      const DirectSum sum(formula, cube.rows[pixel], step_cm);
      ASSERT_EQ(restored.zpd[pixel], sum.zpd) << "pixel " << pixel;
      // The reference's own error is its rounding to float32.
      EXPECT_LT(sum.error_of(restored.spectra[pixel]), is_reference() ? 1e-7 : accuracy)
          << "pixel " << pixel;
    }
  }
};

ON_EVERY_BACKEND(AgainstTheDirectSum);

/// A burst of either polarity under noise, and noise alone.
Cube sample_cube(Index samples, double zpd, SampleType type, std::uint64_t seed) {
  const bool is_narrow = bytes_of(type) == 1;
  const double height = (is_narrow ? 50 : 9000) * (seed % 2 == 0 ? 1 : -1);
  const double pedestal = is_narrow ? 64 : 20000;
  return {{interferogram(samples, zpd, {{0.2, 0.06, height}}, 0.4, pedestal) +
               noise(samples, seed, -3, 3),
           noise(samples, seed + 1, 0, is_narrow ? 120 : 30000)},
          type};
}

/// Seeded choices.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : seed_(random_bits(seed, 0)) {}

  Index between(Index low, Index high) {
    return low + static_cast<Index>(random_bits(seed_, throws_++) % (high - low + 1));
  }
  bool one_in(Index count) { return between(1, count) == 1; }

  WindowChoice window(Index samples) {
    return {window_names()[between(0, 9)], one_in(2) ? between(2, 2 * samples) : 0,
            one_in(3) ? static_cast<double>(between(1, 100)) / 100 : 0};
  }

 private:
  std::uint64_t seed_;
  std::uint64_t throws_ = 0;
};

Formula random_recipe(Dice& dice, Index samples, Index zpd) {
  Formula formula;
  formula.fit_order = dice.one_in(2) ? 0 : static_cast<int>(dice.between(-1, 4));
  if (dice.one_in(4)) formula.search = {dice.between(0, zpd), dice.between(zpd, samples - 1)};
  if (const Index anywhere = dice.between(0, samples - 1); dice.one_in(5))
    formula.search = {anywhere, anywhere};
  formula.apodization = dice.one_in(6) ? std::nullopt : std::optional(dice.window(samples));
  formula.apodize_after_phase = dice.one_in(2);
  if (dice.one_in(3)) formula.phase_method = dice.one_in(2) ? "magnitude" : "";
  formula.phase_window = dice.window(samples / 4 + 1);
  formula.ramp = dice.one_in(2) ? "smooth" : "linear";
  formula.length =
      dice.one_in(3) ? dice.between(samples / 2, 3 * samples) : Index{1} << dice.between(6, 12);
  return formula;
}

TEST_P(AgainstTheDirectSum, RandomLengthsZpdsTypesAndOptions) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Dice dice(seed);
    const Index samples = dice.between(8, dice.one_in(4) ? 1200 : 200);
    const Index zpd = dice.between(0, samples - 1);
    const auto type = static_cast<SampleType>(dice.one_in(3)   ? dice.between(0, 9)
                                              : dice.one_in(3) ? 8
                                                               : dice.between(2, 3));
    SCOPED_TRACE(fmt::format("seed {}", seed));
    expect_match(random_recipe(dice, samples, zpd),
                 sample_cube(samples, static_cast<double>(zpd) + 0.2, type, seed));
  }
}

TEST_P(AgainstTheDirectSum, RandomCoarsePhasesAndRamps) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Dice dice(seed);
    const Index samples = dice.between(8, dice.one_in(4) ? 1200 : 200);
    const Index zpd = dice.between(0, samples - 1);
    Formula formula = random_recipe(dice, samples, zpd);
    formula.phase_method = "mertz";
    if (dice.one_in(3)) formula.ramp = "none";
    if (dice.one_in(2) && formula.ramp != "none")
      formula.ramp_half_width = dice.between(1, samples / 2);
    formula.phase_length =
        dice.one_in(3) ? 2 * dice.between(1, 90) : Index{1} << dice.between(1, 8);
    formula.length = formula.phase_length *
                     (dice.one_in(3) ? dice.between(1, 20) : Index{1} << dice.between(0, 5));
    while (formula.length < samples / 2) formula.length *= 2;
    SCOPED_TRACE(fmt::format("seed {}", seed));
    expect_match(formula,
                 sample_cube(samples, static_cast<double>(zpd) + 0.2,
                             dice.one_in(2) ? SampleType::uint16 : SampleType::float32, seed));
  }
}

TEST_P(AgainstTheDirectSum, ACoarsePhaseInLongTransforms) {
  for (const Index length : {8192, 16384, 20000, 65536}) {
    for (const Index stride : {Index{2}, Index{16}, length / 4}) {
      expect_match(
          {.phase_window = {.half_width = 40}, .phase_length = length / stride, .length = length},
          sample_cube(300, 100.3, SampleType::uint16, length + stride));
    }
  }
}

TEST_P(AgainstTheDirectSum, EveryPowerOfTwoWithAndWithoutZeroFill) {
  for (Index length = 16; length <= 16384; length *= 2) {
    for (const Index samples : {length, length / 2, length / 2 + 1, length / 5 + 4}) {
      if (samples > 8192) continue;
      const SampleType type = samples % 2 == 0 ? SampleType::uint16 : SampleType::float32;
      expect_match({.length = length},
                   sample_cube(samples, static_cast<double>(samples) / 7, type, length));
    }
  }
}

TEST_P(AgainstTheDirectSum, LengthsOfEveryRadixAndPrimes) {
  for (const Index length :
       {2, 3, 4, 5, 17, 24, 96, 160, 224, 480, 509, 1120, 2000, 2003, 3360, 4000}) {
    for (const char* method : {"mertz", "magnitude", ""}) {
      expect_match({.phase_method = method, .length = length},
                   sample_cube(std::max<Index>(length - 3, 5), static_cast<double>(length) / 3,
                               SampleType::int16, length));
    }
  }
}

TEST_P(AgainstTheDirectSum, TheZpdAtAndNearEitherEnd) {
  for (const Index zpd : {0, 1, 2, 149, 150, 297, 298, 299}) {
    const Cube cube = sample_cube(300, static_cast<double>(zpd), SampleType::uint16, zpd);
    expect_match({.length = 1024}, cube);
    expect_match({.search = std::pair(zpd, zpd), .ramp = "linear", .length = 512}, cube);
  }
}

TEST_P(AgainstTheDirectSum, TheShortestInterferograms) {
  for (const Index samples : {2, 3, 4, 5}) {
    expect_match({.fit_order = -1, .length = 8}, {{noise(samples, samples, -1, 1)}});
  }
}

TEST_P(AgainstTheDirectSum, EverySampleTypeOverItsWholeRange) {
  for (int number = 0; number < 10; ++number) {
    const auto type = static_cast<SampleType>(number);
    const double high = 0.99 * std::min(saturation_of(type).high, 1e30);
    const double low = to_string(type).starts_with("u") ? 0 : -high;
    expect_match({.length = 512}, {{noise(333, number, low, high)}, type});
  }
}

TEST_P(AgainstTheDirectSum, APhaseSegmentFarWeakerOrStrongerThanTheRest) {
  const Row burst_elsewhere =
      interferogram(2000, 1500, {{0.2, 0.06, 1e4}}) + noise(2000, 1, -0.01, 0.01);
  expect_match({.search = std::pair(1000, 1000), .length = 2048}, {{burst_elsewhere}});
  expect_match({.search = std::pair(1450, 1450),
                .apodization = WindowChoice{.half_width = 10},
                .apodize_after_phase = true,
                .length = 2048},
               {{burst_elsewhere}});
}

TEST_P(AgainstTheDirectSum, APolynomialOfAHighOrder) {
  expect_match({.fit_order = 9, .length = 512}, sample_cube(400, 90, SampleType::uint16, 4));
}

}  // namespace
}  // namespace centerburst::test
