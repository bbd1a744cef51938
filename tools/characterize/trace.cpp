#include "tools/characterize/trace.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "pipeline/checks/median.hpp"

namespace centerburst::characterize {
namespace {

/// The power of noise in a bin has an exponential distribution, whose median is ln 2 of its mean.
double mean_noise_power(std::vector<double> powers) {
  return median_of(std::move(powers)) / std::numbers::ln2;
}

/// Without noise, the wings show the digitiser's step, float32's rounding or the burst's leakage.
double least_noise(const Samples& samples, const Burst& burst) {
  const Index steps = samples.size() - 1;
  const Eigen::ArrayXd squares = (samples.tail(steps) - samples.head(steps)).abs2();
  // Unless readings repeat, the smallest step is one of the fringes and not the digitiser's.
  const bool is_coarse = 10 * (squares == 0).count() > steps;
  const double smallest_step =
      is_coarse ? std::sqrt((squares > 0).select(squares, squares.maxCoeff()).minCoeff()) : 0;
  return std::max({smallest_step / std::sqrt(12.0), 1e-7 * std::abs(samples[burst.centre]),
                   3e-5 * burst.rms, static_cast<double>(std::numeric_limits<float>::min())});
}

}  // namespace

Eigen::ArrayXcd Transforms::operator()(const Samples& values, Index length) {
  Samples padded = Samples::Zero(length);
  padded.head(values.size()) = values;
  return by_length_[length].of_complex(padded);
}

Index power_of_two_from(Index least) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

RunningMoments::RunningMoments(const Samples& samples)
    : width(std::clamp<Index>(samples.size() / 16, 8, 32)),
      means(samples.size() - width + 1),
      variances(means.size()) {
  // The sums would lose their digits to a pedestal.
  const Samples centred = samples - samples.mean();
  std::complex<double> sum = centred.head(width - 1).sum();
  double squares = centred.head(width - 1).abs2().sum();
  for (Index first = 0; first < means.size(); ++first) {
    sum += centred[first + width - 1];
    squares += std::norm(centred[first + width - 1]);
    means[first] = sum / static_cast<double>(width);
    variances[first] =
        std::max(squares / static_cast<double>(width) - std::norm(means[first]), 0.0);
    sum -= centred[first];
    squares -= std::norm(centred[first]);
  }
  means += samples.mean();
}

Burst::Burst(const Samples& samples, const RunningMoments& moments) {
  Index first = 0;
  rms = std::sqrt(moments.variances.maxCoeff(&first));
  height = std::sqrt(
      (samples.segment(first, moments.width) - moments.means[first]).abs2().maxCoeff(&centre));
  centre += first;
}

Samples without_drift(const Samples& samples, const Eigen::ArrayXd& window) {
  // Each power of t is made orthogonal to the lower ones, and is then fitted alone.
  const Eigen::ArrayXd t = Eigen::ArrayXd::LinSpaced(samples.size(), -1, 1);
  const auto share = [&](const auto& values, const Eigen::ArrayXd& term) {
    return (values * (window * term)).sum() / (window * term.square()).sum();
  };
  const Eigen::ArrayXd constant = Eigen::ArrayXd::Ones(samples.size());
  const Eigen::ArrayXd linear = t - share(t, constant);
  const Eigen::ArrayXd quadratic =
      t.square() - share(t.square(), constant) - share(t.square(), linear) * linear;
  Samples rest = samples;
  for (const Eigen::ArrayXd* term : {&constant, &linear, &quadratic})
    rest -= share(rest, *term) * *term;
  return rest * window;
}

WingNoise::WingNoise(const Samples& samples, const Burst& burst, Index length,
                     Transforms& transforms) {
  const Index after = samples.size() - 1 - burst.centre;
  samples_ = std::min(length, std::max(burst.centre, after) * 3 / 4);
  // It is close to a squared Hann window, whose sidelobes keep strong lines to their own bins.
  const Eigen::ArrayXd window =
      (1 - Eigen::ArrayXd::LinSpaced(samples_, -1, 1).square()).square().square();
  const Index first = after >= burst.centre ? samples.size() - samples_ : 0;
  variances_ = transforms(without_drift(samples.segment(first, samples_), window), length).abs2() /
               window.square().sum();
  typical_variance_ = std::max(mean_noise_power({variances_.begin(), variances_.end()}),
                               std::pow(least_noise(samples, burst), 2));
}

double WingNoise::variance_near(double frequency) const {
  // A narrow line must take up under half of the bins.
  constexpr Index resolved_bins_a_side = 24;
  const Index length = variances_.size();
  const Index reach = std::max(resolved_bins_a_side * length / samples_, length / 16);
  const Index middle = std::llround(frequency * static_cast<double>(length));
  std::vector<double> near;
  for (Index bin = middle - reach; bin <= middle + reach; ++bin)
    near.push_back(variances_[(bin % length + length) % length]);
  return std::max(mean_noise_power(std::move(near)), typical_variance_);
}

double WingNoise::relative_error() const { return 1.5 / std::sqrt(static_cast<double>(samples_)); }

}  // namespace centerburst::characterize
