#include <gtest/gtest.h>

#include "stages/reference_fits.hpp"
#include "tests/support/signals.hpp"

namespace centerburst::test {
namespace {

/// A polynomial of that degree, with a kink at `kink` that a spline with a break there can follow.
Eigen::ArrayXd kinked_polynomial(int degree, double kink, const Row& points) {
  const Eigen::ArrayXd x = Eigen::ArrayXd::Map(points.data(), std::ssize(points));
  return 4e4 + (x / 100 - 1).pow(degree) + ((x - kink) / 50).max(0).pow(degree);
}

TEST(ReferenceSpline, GivesBackASplineToRounding) {
  constexpr Index samples = 300;
  const Row even = even_points(samples);
  Row uneven = even + noise(samples, 1, -0.45, 0.45);
  uneven.front() = even.front();
  uneven.back() = even.back();
  Row at_samples(uneven.begin() + 2, uneven.end() - 2);
  at_samples.front() = even.front();
  at_samples.back() = even.back();
  const Row sparse{0, 40.5, 170, 200, samples - 1};

  const auto error = [&](int degree, const Row& breaks, const Row& from) {
    const double kink = breaks[breaks.size() / 2];
    const ReferenceFit fit = reference_spline(degree, breaks, from, even);
    return (fit(kinked_polynomial(degree, kink, from)) - kinked_polynomial(degree, kink, even))
        .abs()
        .maxCoeff();
  };
  EXPECT_LT(error(5, at_samples, uneven), 1e-8);
  EXPECT_LT(error(3, sparse, even), 1e-9);
  EXPECT_LT(error(3, {0, samples - 1}, uneven), 1e-9);
}

}  // namespace
}  // namespace centerburst::test
