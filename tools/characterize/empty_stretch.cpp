#include "tools/characterize/empty_stretch.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

namespace centerburst::characterize {
namespace {

/// The removal of drift empties the lowest bins.
constexpr Index first_useful_bin = 4;

/// The bins from one end of the spectrum up to the band's peak.
class Flank {
 public:
  Flank(const HarmonicSums& sums, Side side)
      : cross_(sums.cross),
        variance_(sums.cross_variance),
        power_(sums.square_power),
        noise_(sums.square_noise) {
    Eigen::ArrayXd light = sums.fringe_power;
    // The light in the lowest bins is that of the drift.
    light.head(first_useful_bin).setZero();
    if (side == Side::above_band) {
      cross_.reverseInPlace();
      variance_.reverseInPlace();
      power_.reverseInPlace();
      light.reverseInPlace();
    }
    light.maxCoeff(&peak_);
  }

  [[nodiscard]] Index peak() const { return peak_; }

  /// Nothing if Q is too weak in a part of those bins to show whether the ratio is level.
  [[nodiscard]] std::optional<Estimate> curvature(Index first, Index bins) const {
    constexpr Index cells = 4;
    constexpr double least_power_over_noise = 20;
    constexpr double least_share = 0.01;
    const double power = power_.segment(first, bins).sum();
    const double value = -cross_.segment(first, bins).sum().real() / power;
    double real_misfit = 0;
    double imaginary_misfit = 0;
    for (Index cell = 0; cell < cells; ++cell) {
      const Index start = first + bins * cell / cells;
      const Index count = first + bins * (cell + 1) / cells - start;
      const double own = power_.segment(start, count).sum();
      if (own <= std::max(least_share * power,
                          least_power_over_noise * noise_ * static_cast<double>(count)))
        return {};
      const std::complex<double> misfit = -cross_.segment(start, count).sum() / own - value;
      const double of_noise = variance_.segment(start, count).sum() / own;
      real_misfit += own * std::pow(misfit.real(), 2) - of_noise * (1 - own / power);
      imaginary_misfit += own * std::pow(misfit.imag(), 2) - of_noise;
    }
    // A slope shifts the mean by about twice the rms misfit that it leaves.
    const double variance =
        variance_.segment(first, bins).sum() / (power * power) +
        (4 * std::max(real_misfit, 0.0) + std::max(imaginary_misfit, 0.0)) / power;
    const double tail =
        band_tail(first, bins, value, std::max(std::abs(value), 3 * std::sqrt(variance)));
    return Estimate{value, std::hypot(std::sqrt(variance), tail)};
  }

 private:
  /// Towards an end of the spectrum a band's tail meets its mirror image, and looks level too. So
  /// the ratio's rise from `level` to ten times that is extrapolated as an exponential, to halfway
  /// between the stretch and that end.
  [[nodiscard]] double band_tail(Index first, Index bins, double value, double level) const {
    // Over as many bins as the stretch has, so that noise does not move the rise.
    const auto departure = [&](Index start) {
      const double power = power_.segment(start, bins).sum();
      return std::abs(cross_.segment(start, bins).sum() + value * power) /
             std::max(power, noise_ * static_cast<double>(bins));
    };
    const Index last = std::min(peak_, power_.size() - bins);
    const auto reaching = [&](Index start, double height) {
      while (start < last && departure(start) < height)
        start = std::min(start + 1 + start / 32, last);
      return start;
    };
    const Index foot = reaching(first, level);
    const Index top = reaching(foot, 10 * level);
    const double rise = std::max(departure(top) / level, 1.0);
    const double distance = static_cast<double>(2 * foot + bins - first) / 2 /
                            static_cast<double>(std::max<Index>(top - foot, 1));
    // With this factor, a ratio that is all a Gaussian's tail stays within a few uncertainties of
    // 0.
    return 2 * level * std::pow(rise, -distance);
  }

  Eigen::ArrayXcd cross_;
  Eigen::ArrayXd variance_;
  Eigen::ArrayXd power_;
  double noise_;
  Index peak_ = 0;
};

}  // namespace

HarmonicSums::HarmonicSums(Index bins)
    : cross(Eigen::ArrayXcd::Zero(bins)),
      cross_variance(Eigen::ArrayXd::Zero(bins)),
      pedestal_cross(cross_variance),
      square_power(cross_variance),
      fringe_power(cross_variance) {}

HarmonicSums& HarmonicSums::operator+=(const HarmonicSums& other) {
  cross += other.cross;
  cross_variance += other.cross_variance;
  pedestal_cross += other.pedestal_cross;
  square_power += other.square_power;
  square_noise += other.square_noise;
  fringe_power += other.fringe_power;
  return *this;
}

std::optional<EmptyStretch> find_empty_stretch(const HarmonicSums& sums, Side side,
                                               double largest_curvature) {
  constexpr Index least_bins = 8;
  const Flank flank(sums, side);
  const Index all_bins = sums.cross.size();
  const auto next = [](Index bin) { return bin + std::max<Index>(bin / 8, 1); };
  std::optional<EmptyStretch> best;
  for (Index first = first_useful_bin; first < flank.peak(); first = next(first)) {
    // Any smooth curve looks level over a short stretch.
    for (Index bins = std::max(least_bins, std::min(first, all_bins / 12));
         first + bins < flank.peak(); bins = next(bins)) {
      const std::optional<Estimate> curvature = flank.curvature(first, bins);
      if (!curvature || std::abs(curvature->value) > largest_curvature) continue;
      if (!best || curvature->uncertainty < best->curvature.uncertainty)
        best = {side == Side::below_band ? first : all_bins - first - bins, bins, *curvature};
    }
  }
  return best;
}

}  // namespace centerburst::characterize
