// The public transforms and the matched filter, against direct sums and the textbook.

#include "centerburst/fourier.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/box.hpp"
#include "core/random.hpp"
#include "tests/support/executions.hpp"

namespace centerburst::test {
namespace {

using Numbers = std::vector<std::complex<float>>;
using Exact = std::vector<std::complex<double>>;

Numbers random_numbers(Index count, std::uint64_t seed) {
  Numbers numbers(count);
  for (Index i = 0; i < count; ++i)
    numbers[i] = std::complex(random_unit(seed, 2 * i) - 0.5, random_unit(seed, 2 * i + 1) - 0.5);
  return numbers;
}

double distance(const Numbers& found, const Exact& expected) {
  double error = 0;
  double norm = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::norm(std::complex<double>(found.at(i)) - expected[i]);
    norm += std::norm(expected[i]);
  }
  return std::sqrt(error / norm);
}

/// Along one axis after the other, each by its definition.
Exact sum_directly(const Numbers& numbers, const Shape& lengths, bool is_inverse) {
  Exact x(numbers.begin(), numbers.end());
  Index stride = volume(lengths);
  for (const Index length : lengths) {
    stride /= length;
    Exact roots(length);
    for (Index n = 0; n < length; ++n) {
      const double angle =
          2 * std::numbers::pi * static_cast<double>(n) / static_cast<double>(length);
      roots[n] =
          is_inverse ? std::polar(1 / static_cast<double>(length), angle) : std::polar(1.0, -angle);
    }
    Exact y(x.size());
    for (Index i = 0; i < std::ssize(x); ++i) {
      const Index k = i / stride % length;
      for (Index n = 0; n < length; ++n) y[i] += x[i + (n - k) * stride] * roots[k * n % length];
    }
    x = y;
  }
  return x;
}

class Transforms : public OnEveryExecution {};
ON_EVERY_EXECUTION(Transforms);

TEST_P(Transforms, EqualTheDirectSumAtAnySize) {
  for (const Shape& lengths : std::vector<Shape>{{1},
                                                 {2},
                                                 {7},
                                                 {16},
                                                 {96},
                                                 {101},
                                                 {640},
                                                 {5, 1},
                                                 {12, 32},
                                                 {17, 6},
                                                 {3, 5, 7},
                                                 {16, 1, 9},
                                                 {4, 16, 10}}) {
    SCOPED_TRACE(to_string(lengths));
    const Shape shape = with_axis(lengths, 0, 3);
    const Numbers x = random_numbers(volume(shape), 1);
    Numbers y(x.size());
    Transform transform({lengths.begin(), lengths.end()}, execution());
    transform.forward(in(x, shape), out(y, shape));
    EXPECT_LT(distance(finished(y), sum_directly(x, lengths, false)), 1e-6);
    transform.inverse(in(x, shape), out(y, shape));
    EXPECT_LT(distance(finished(y), sum_directly(x, lengths, true)), 1e-6);
  }
}

TEST_P(Transforms, UndoEachOtherInPlaceOverManyBatches) {
  const Shape shape{2, GetParam().backend == BackendKind::cuda ? 2100 : 40, 32, 32};
  const Numbers x = random_numbers(volume(shape), 2);
  Numbers y = x;
  const Array array = out(y, shape);
  Transform transform({32, 32}, execution());
  transform.forward(array, array);
  transform.inverse(array, array);
  EXPECT_LT(distance(finished(y), {x.begin(), x.end()}), 1e-6);
}

TEST_P(Transforms, RefuseArraysThatDoNotFit) {
  Numbers x(65);
  std::vector<float> real(64);
  Transform transform({4, 8}, execution());
  const Array array(x.data(), {2, 4, 8});
  expect_error([&] { transform.forward(Array(x.data(), {8, 4}), array); }, "must end in 4 x 8");
  expect_error([&] { transform.forward(array, Array(x.data(), {4, 8})); }, "must be 2 x 4 x 8");
  expect_error([&] { transform.forward(Array(real.data(), {2, 4, 8}), array); }, "complex");
  expect_error([&] { transform.forward(array, Array(&x[1], {2, 4, 8})); }, "overlap");
  expect_error([&] { transform.forward(Array(x.data(), {-2, 4, 8}), array); }, "shape");
  expect_error([&] { transform.inverse(array, Array(Numbers().data(), {2, 4, 8})); }, "null");
  expect_error(
      [&] {
        transform.inverse(Array(x.data(), {2, 4, 8}, Memory::device), array);
      },
      "device memory");
  for (const auto& lengths :
       std::vector<std::vector<Index>>{{}, {0}, {-1, -1}, {2, 2, 2, 2}, {1 << 20, 1 << 20}})
    expect_error([&] { Transform(lengths, execution()); }, "one to three lengths");
  transform.forward(Array(x.data(), {0, 4, 8}), Array(x.data(), {0, 4, 8}));
}

class MatchedFilters : public OnEveryExecution {};
ON_EVERY_EXECUTION(MatchedFilters);

TEST_P(MatchedFilters, EqualTheDirectSum) {
  constexpr Index signals = 3;
  for (const auto& [samples, length, circular] :
       std::vector<std::tuple<Index, Index, bool>>{{50, 11, false},
                                                   {50, 11, true},
                                                   {37, 37, true},
                                                   {9, 30, false},
                                                   {64, 1, false},
                                                   {1, 1, true}}) {
    const Numbers reference = random_numbers(length, 3);
    const Numbers x = random_numbers(signals * samples, 4);
    MatchedFilter filter({reference.data(), {length}}, samples, {.circular = circular},
                         execution());
    ASSERT_EQ(filter.first_lag(), circular ? 0 : 1 - length);
    ASSERT_EQ(filter.lags(), circular ? samples : samples + length - 1);

    double energy = 0;
    for (const auto value : reference) energy += std::norm(value);
    Exact expected(signals * filter.lags());
    for (Index i = 0; i < std::ssize(expected); ++i) {
      for (Index n = 0; n < length; ++n) {
        Index at = n + filter.first_lag() + i % filter.lags();
        if (circular) at %= samples;
        if (at >= 0 && at < samples)
          expected[i] +=
              std::complex<double>(x[i / filter.lags() * samples + at] * std::conj(reference[n])) /
              energy;
      }
    }
    Numbers y(expected.size());
    filter.run(in(x, {signals, samples}), out(y, {signals, filter.lags()}));
    EXPECT_LT(distance(finished(y), expected), 1e-6) << samples << " " << length;
  }
}

TEST_P(MatchedFilters, GiveASignalTheSameBitsAnywhereInABatch) {
  const Index signals = GetParam().backend == BackendKind::cuda ? 260 : 4;
  for (const Index samples : {16384, 18000}) {
    const Numbers one = random_numbers(samples, 5);
    Numbers x;
    for (Index i = 0; i < signals; ++i) x.insert(x.end(), one.begin(), one.end());
    Numbers y(x.size());
    MatchedFilter({one.data(), {100}}, samples, {.circular = true}, execution())
        .run(in(x, {signals, samples}), out(y, {signals, samples}));
    EXPECT_NEAR(std::abs(finished(y)[0]), 1, 1e-5);
    EXPECT_TRUE(std::equal(y.begin() + samples, y.end(), y.begin()));
  }
}

TEST_P(MatchedFilters, GiveRealLagsForRealArrays) {
  const std::vector<std::int16_t> reference{1, 2, -1};
  const std::vector<float> x{0, 3, 6, -3};
  std::vector<float> y(6);
  MatchedFilter filter({reference.data(), {3}}, 4, {}, execution());
  filter.run(in(x, {4}), out(y, {6}));
  const std::vector<float> expected{0, -0.5, 0, 3, 0, -0.5};
  finished(y);
  for (Index lag = 0; lag < 6; ++lag) EXPECT_NEAR(y[lag], expected[lag], 1e-6);
}

TEST_P(MatchedFilters, CompressAChirpAsTheTextbookSays) {
  constexpr Index length = 16384;
  constexpr Index samples = 20000;
  constexpr Index delay = 1234;
  // A band of a sixteenth of the sampling rate draws each lobe with 16 points.
  Numbers chirp(length);
  for (Index n = 0; n < length; ++n)
    chirp[n] = std::polar(1.0, std::numbers::pi * std::pow(n - length / 2, 2) / (16.0 * length));
  Numbers echo(samples);
  std::ranges::transform(chirp, &echo[delay], [](auto value) { return 0.5F * value; });

  const auto highest_side_lobe_db = [&](const std::string& window) {
    MatchedFilter filter({chirp.data(), {length}}, samples, {.window = window}, execution());
    Numbers y(filter.lags());
    filter.run(in(echo, {samples}), out(y, {filter.lags()}));
    const auto size = [](auto value) { return std::abs(value); };
    auto lag = std::ranges::max_element(finished(y), {}, size);
    EXPECT_EQ(filter.first_lag() + (lag - y.begin()), delay);
    EXPECT_NEAR(std::abs(*lag - 0.5F), 0, 1e-5);
    while (std::abs(lag[1]) < std::abs(lag[0])) ++lag;
    return 20 * std::log10(std::abs(*std::ranges::max_element(lag, y.end(), {}, size)) / 0.5);
  };
  EXPECT_NEAR(highest_side_lobe_db("boxcar"), -13.26, 0.05);
  EXPECT_NEAR(highest_side_lobe_db("hann"), -31.5, 0.2);
  EXPECT_NEAR(highest_side_lobe_db("happ_genzel"), -42.7, 0.5);
}

TEST_P(MatchedFilters, RefuseWhatCannotWork) {
  std::vector<float> x(8, 1);
  const std::vector<float> zeros(4);
  const ConstArray reference(x.data(), {4});
  expect_error([&] { MatchedFilter({zeros.data(), {4}}, 8, {}, execution()); }, "not all 0");
  expect_error([&] { MatchedFilter({x.data(), {2, 4}}, 8, {}, execution()); }, "one axis");
  expect_error([&] { MatchedFilter(reference, 3, {.circular = true}, execution()); }, "linear");
  expect_error([&] { MatchedFilter(reference, 8, {.window = "han"}, execution()); }, "hann");
  MatchedFilter filter(reference, 8, {.circular = true}, execution());
  expect_error([&] { filter.run(Array(x.data(), {8}), Array(x.data(), {8})); }, "overlap");
  expect_error([&] { filter.run(Array(x.data(), {8}), Array(x.data(), {7})); }, "must be 8");
}

}  // namespace
}  // namespace centerburst::test
