#include "tools/characterize/line_position.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace centerburst::characterize {
namespace {

constexpr double turn = 2 * std::numbers::pi;

/// values[i] exp(-2 pi i frequency (first + i))
Samples demodulated(Samples values, double frequency, double first) {
  std::complex<double> rotation = std::polar(1.0, -turn * frequency * first);
  const std::complex<double> step = std::polar(1.0, -turn * frequency);
  for (std::complex<double>& value : values) {
    value *= rotation;
    rotation *= step;
  }
  return values;
}

}  // namespace

/// The samples on one side of the burst.
struct LineFinder::Wing {
  /// From the burst, ascending.
  Eigen::ArrayXd t;
  Eigen::ArrayXd window;
  Eigen::ArrayXd window_slope;
  /// Times the window.
  Samples fringes;
};

/// A maximum of the magnitude of the wings' joint transform.
struct LineFinder::Peak {
  Estimate frequency;
  std::complex<double> value;
  /// Of t, weighted with the line's windowed envelope.
  double mean;
  double variance;
};

LineFinder::LineFinder(const Samples& samples, const LineSearch& search, Transforms& transforms)
    : samples_(samples),
      search_(search),
      transforms_(transforms),
      burst_(samples),
      long_wing_(std::max(burst_.centre, samples.size() - 1 - burst_.centre)),
      noise_variance_(WingNoise(samples, burst_, power_of_two_from(long_wing_), transforms)
                          .variance_near(search.nominal)) {}

std::vector<LineFinder::Wing> LineFinder::wings(Index reach) const {
  reach = std::min(reach, long_wing_);
  std::vector<Wing> both;
  for (const Index side : {-1, 1}) {
    const Index length =
        std::min(reach, side < 0 ? burst_.centre : samples_.size() - 1 - burst_.centre);
    // A much shorter window would let the continuum in.
    if (4 * length < 3 * reach) continue;
    const Index first = side < 0 ? -length : 0;
    const Eigen::ArrayXd t = Eigen::ArrayXd::LinSpaced(length + 1, static_cast<double>(first),
                                                       static_cast<double>(first + length));
    // The window is u^4 (1 - u^2)^4, which is blind to a cubic continuum.
    const Eigen::ArrayXd u = t / static_cast<double>(length);
    const Eigen::ArrayXd root = u * (1 - u.square());
    const Eigen::ArrayXd window = root.square().square();
    both.push_back({t, window, 4 * root.cube() * (1 - 3 * u.square()) / static_cast<double>(length),
                    without_drift(samples_.segment(burst_.centre + first, length + 1), window)});
  }
  return both;
}

/// The peaks in the range, the likeliest first. The wings' powers are added, since their joint
/// transform has side peaks.
std::vector<double> LineFinder::candidates(const std::vector<Wing>& wings) const {
  constexpr double least_power_over_noise = 30;
  constexpr double least_share_of_strongest = 0.2 * 0.2;
  const Index length = power_of_two_from(3 * wings.front().t.size());
  Eigen::ArrayXd powers = Eigen::ArrayXd::Zero(length);
  double noise = 0;
  for (const Wing& wing : wings) {
    powers += transforms_(wing.fringes, length).abs2();
    noise += noise_variance_ * wing.window.square().sum();
  }
  const auto power = [&](Index bin) { return powers[(bin % length + length) % length]; };
  const auto bins = static_cast<double>(length);
  // The window's sidelobes are below 20 / x^5 in magnitude, at x resolved bins from a line.
  const auto is_sidelobe = [&](Index bin) {
    const double resolved_per_bin = static_cast<double>(wings.front().t.size()) / bins;
    for (Index distance = 1; distance <= length / 2; ++distance) {
      const double x = static_cast<double>(distance) * resolved_per_bin;
      const double leakage = std::min(20 / (x * x * x * x * x), 0.2);
      if (power(bin) < leakage * leakage * std::max(power(bin - distance), power(bin + distance)))
        return true;
    }
    return false;
  };
  std::vector<Index> peaks;
  double strongest = 0;
  for (Index bin = std::llround(search_.lowest * bins); bin <= std::llround(search_.highest * bins);
       ++bin) {
    if (power(bin) < std::max({power(bin - 1), power(bin + 1), least_power_over_noise * noise}) ||
        is_sidelobe(bin))
      continue;
    peaks.push_back(bin);
    strongest = std::max(strongest, power(bin));
  }
  std::vector<double> frequencies;
  for (const Index bin : peaks) {
    if (power(bin) < least_share_of_strongest * strongest) continue;
    const double below = power(bin - 1);
    const double above = power(bin + 1);
    const double vertex = (above - below) / (2 * (2 * power(bin) - below - above));
    frequencies.push_back((static_cast<double>(bin) + vertex) / bins);
  }
  // An angle to the axis only ever lowers a line.
  std::ranges::sort(frequencies, {}, [&](double frequency) {
    return std::max(search_.nominal - frequency, 3 * (frequency - search_.nominal));
  });
  return frequencies;
}

/// By Newton's method on the logarithm of the magnitude.
std::optional<LineFinder::Peak> LineFinder::climb(const std::vector<Wing>& wings,
                                                  double frequency) const {
  constexpr int most_steps = 10;
  for (int step = 0; step < most_steps; ++step) {
    std::complex<double> value;
    std::complex<double> first_moment;
    std::complex<double> second_moment;
    for (const Wing& wing : wings) {
      const Samples envelope = demodulated(wing.fringes, frequency, wing.t[0]);
      value += envelope.sum();
      first_moment += (envelope * wing.t).sum();
      second_moment += (envelope * wing.t.square()).sum();
    }
    const std::complex<double> mean = first_moment / value;
    const double variance = (second_moment / value - mean * mean).real();
    if (!(variance > 0)) return {};
    double leverage = 0;
    for (const Wing& wing : wings)
      leverage += (wing.window * (wing.t - mean.real())).square().sum();
    const double uncertainty =
        std::sqrt(noise_variance_ / 2 * leverage) / (turn * std::abs(value) * variance);
    const double change = mean.imag() / (turn * variance);
    frequency += change;
    if (std::abs(change) < 0.01 * uncertainty)
      return Peak{{frequency, uncertainty}, value, mean.real(), variance};
  }
  return {};
}

/// An absorption line takes a share of the continuum, and so takes more on its brighter side. With
/// c the slope of the continuum's logarithm, its envelope e gains c e' / (2 pi i).
double LineFinder::slope_correction(const std::vector<Wing>& wings, const Peak& peak) const {
  const Index reach = wings.front().t.size() - 1;
  const Index half_width =
      std::min({reach / 2, burst_.centre, samples_.size() - 1 - burst_.centre});
  if (half_width < 8) return 0;
  const Eigen::ArrayXd window =
      (1 - Eigen::ArrayXd::LinSpaced(2 * half_width + 1, -1, 1).square()).square();
  const Samples centre =
      without_drift(samples_.segment(burst_.centre - half_width, window.size()), window);
  const double frequency = peak.frequency.value;
  const double distance = 1.5 / static_cast<double>(half_width);
  const auto continuum = [&](double at) {
    return demodulated(centre, at, static_cast<double>(-half_width)).sum();
  };
  const std::complex<double> below = continuum(frequency - distance);
  const std::complex<double> above = continuum(frequency + distance);
  const bool has_continuum =
      std::min(std::norm(below), std::norm(above)) > 100 * noise_variance_ * window.square().sum();
  if (!has_continuum || (peak.value / (below + above)).real() >= 0) return 0;

  // By parts, the sum of w (t - mean) e' is minus that of (w (t - mean))' e.
  double bend = 1;
  for (const Wing& wing : wings) {
    const Eigen::ArrayXd growth = (wing.window > 0).select(wing.window_slope / wing.window, 0);
    const Samples envelope = demodulated(wing.fringes, frequency, wing.t[0]) / peak.value;
    bend += (envelope.real() * growth * (wing.t - peak.mean)).sum();
  }
  const double slope = std::log(std::abs(above / below)) / (2 * distance);
  return -slope * bend / (turn * turn * peak.variance);
}

std::optional<LinePosition> LineFinder::find(Index reach) const {
  // The fringes of a broad band end near the burst, at the window's very foot.
  constexpr double least_rms_share_of_reach = 0.36;
  reach = std::min(reach, long_wing_);
  const std::vector<Wing> own = wings(reach);
  const std::vector<double> frequencies = candidates(own);
  if (frequencies.empty()) return {};
  const std::optional<Peak> peak = climb(own, frequencies.front());
  const auto length = static_cast<double>(reach);
  if (!peak || std::abs(peak->frequency.value - frequencies.front()) > 0.5 / length ||
      std::hypot(std::sqrt(peak->variance), peak->mean) < least_rms_share_of_reach * length)
    return {};
  const double correction = slope_correction(own, *peak);
  const double frequency = peak->frequency.value + correction;

  const std::vector<Wing> other =
      wings(reach * 4 / 3 <= long_wing_ ? reach * 4 / 3 : reach * 3 / 4);
  const std::optional<Peak> second = climb(other, peak->frequency.value);
  if (!second) return {};
  return LinePosition{{frequency, peak->frequency.uncertainty},
                      {second->frequency.value + slope_correction(other, *second) - frequency,
                       std::hypot(second->frequency.uncertainty, peak->frequency.uncertainty)},
                      correction,
                      frequencies.size() > 1};
}

}  // namespace centerburst::characterize
