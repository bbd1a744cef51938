#include "stages/interpolation.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <numbers>

namespace centerburst {
namespace {

constexpr int sinc_taps = 32;

/// The weights of the bins from 1 - taps/2 to taps/2 for a place `fraction` past bin 0.
Eigen::ArrayXd weights_at(double fraction, int taps) {
  if (taps == 2) return Eigen::Array2d(1 - fraction, fraction);
  using std::numbers::pi;
  const double sine = std::sin(pi * std::min(fraction, 1 - fraction));
  return Eigen::ArrayXd::NullaryExpr(taps, [&](Index tap) {
    const Index bin = tap + 1 - taps / 2;
    const double distance = fraction - static_cast<double>(bin);
    const double u = 2 * distance / taps;
    // The exponential of a semicircle is as good a window as Kaiser's, and far cheaper.
    const double window = std::exp(10 * (std::sqrt(1 - u * u) - 1));
    return distance == 0 ? 1 : (bin % 2 == 0 ? sine : -sine) / (pi * distance) * window;
  });
}

}  // namespace

Interpolation::Interpolation(Interpolator interpolator, std::vector<double> positions,
                             std::vector<double> gains, double origin)
    : positions_(std::move(positions)),
      gains_(std::move(gains)),
      origin_(origin),
      taps_(interpolator == Interpolator::sinc ? sinc_taps : 2),
      weight_table_(op::Interpolate::tabulate_weights(taps_)) {}

op::Interpolate Interpolation::lower(int parts, TableSlot scales) const {
  return {positions_, origin_, gains_, {scales}, taps_, weight_table_, parts};
}

void Interpolation::apply(ReferencePixel& pixel, TableSlot scales) const {
  const Index bins = pixel.x.rows();
  const Index count = std::ssize(positions_);
  const double scale = scales == no_table ? 1 : pixel.table(scales)(0, 0);
  Values x = Values::Zero(count, pixel.x.cols());
  Eigen::ArrayXd sensitivity = Eigen::ArrayXd::Zero(count);
  Eigen::ArrayXd nan_distance =
      Eigen::ArrayXd::Constant(count, std::numeric_limits<double>::infinity());
  const bool is_possible =
      scale >= op::Interpolate::least_scale && scale <= 1 / op::Interpolate::least_scale;
  if (!is_possible) {
    x.setConstant(std::numeric_limits<double>::quiet_NaN());
    pixel.flags |= flag::undefined;
  }
  for (Index j = 0; j < count && is_possible; ++j) {
    const double position = scale * positions_[j] - origin_;
    const double gain = scale * gains_[j];
    const Eigen::ArrayXd weights = weights_at(position - std::floor(position), taps_);
    const Index first = static_cast<Index>(std::floor(position)) + 1 - taps_ / 2;
    for (int tap = 0; tap < taps_; ++tap) {
      // Beyond its ends, the spectrum keeps its last value.
      const Index bin = std::clamp<Index>(first + tap, 0, bins - 1);
      for (Index part = 0; part < x.cols(); ++part)
        x(j, part) += gain * weights[tap] * pixel.x(bin, part);
      sensitivity[j] = std::max(sensitivity[j], gain * pixel.sensitivity[bin]);
      nan_distance[j] = std::min(nan_distance[j], pixel.nan_distance[bin]);
    }
  }
  pixel.x = x;
  // On a finer grid, the same error counts more often.
  pixel.sensitivity =
      sensitivity *
      std::sqrt(std::max(static_cast<double>(count) / static_cast<double>(bins), 1.0));
  pixel.nan_distance = nan_distance;
}

std::optional<std::string> warn_of_coarse_bins(const Signal& spectrum, Index zpd,
                                               std::string_view stage) {
  const Index half_width = spectrum.largest_offset(zpd);
  if (2 * spectrum.bins->transform_length >= 5 * half_width) return {};
  return fmt::format(
      "{} interpolates between the bins, which shifts narrow lines unless the transform has {} "
      "points or more. It has {}: raise fft.zero_fill or fft.length.",
      stage, ceil_div(5 * half_width, 2), spectrum.bins->transform_length);
}

}  // namespace centerburst
