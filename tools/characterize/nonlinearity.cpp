// A reading is a pedestal m and fringes u. Apart from a constant, x + a2 x^2 is then
// (1 + 2 a2 m) (u + b u^2), with the curvature b = a2 / (1 + 2 a2 m). The spectrum tells b.

#include "tools/characterize/nonlinearity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "tools/characterize/empty_stretch.hpp"

namespace centerburst::characterize {
namespace {

constexpr Index longest_segment = 2048;
constexpr Index least_short_wing = 12;
constexpr double least_burst_over_noise = 20;
/// In uncertainties. It is high, since the best of many stretches is judged.
constexpr double least_significance = 7;

// Shares by which the correction changes the burst's peak.
constexpr double largest_effect = 0.3;
constexpr double largest_effect_called_linear = 0.005;
constexpr double negligible_effect = 1e-4;

/// Rises from 0 to 1 over the outer three quarters of a wing, with no kink in any derivative. It
/// leaves the burst as it is, so that the band gets no wider.
Eigen::ArrayXd rising_taper(Index samples) {
  const Eigen::ArrayXd u = Eigen::ArrayXd::LinSpaced(samples, 0, 4.0 / 3).max(0.01).min(0.99);
  return 1 / (1 + (2 / u - 2 / (1 - u)).exp());
}

/// The sums of all sound interferograms, kept apart for some parts of each recording.
class Harmonics {
 public:
  Harmonics(const Readings& readings, const std::optional<BadPixels>& bad) {
    constexpr Index parts = 8;
    constexpr Index most_traces = 8192;
    constexpr Index sums_bytes = longest_segment * 3 * size_of<double>;
    // Unless the user vouches for despike, it only tells which interferograms to leave out: it may
    // have taken a sharp burst for a spike.
    const std::uint32_t tolerated_flags = readings.has_stage("despike") ? flag::spike_repaired : 0;
    for (const Recording& recording : readings.recordings()) {
      Pass pass = readings.pass(
          recording, {"dark", "flat_field", "assemble", "steady", "despike", "resample_opd"});
      length_ = std::min(longest_segment, power_of_two_from(pass.signal().length));
      const Shape image = pass.image();
      const Index pixels = volume(image);
      const Index traces = pixels * pass.sweeps();
      const Index first_part = std::ssize(parts_);
      parts_.resize(first_part + parts, HarmonicSums(length_ / 2 + 1));
      pass.reserve(std::ssize(parts_) * sums_bytes + pixels);
      pass.run(
          [&](const Trace& trace) {
            if (is_sound(trace, image, bad, tolerated_flags))
              add(trace, first_part + (trace.sweep * pixels + trace.pixel) * parts / traces);
          },
          most_traces);
    }
    std::erase_if(parts_, [](const HarmonicSums& part) { return part.square_noise == 0; });
  }

  [[nodiscard]] Index traces() const { return traces_; }
  [[nodiscard]] Index length() const { return length_; }
  /// Of the interferograms that count most.
  [[nodiscard]] double burst_height() const { return weighted_heights_ / weights_; }
  [[nodiscard]] double pedestal() const { return weighted_pedestals_ / weights_; }

  [[nodiscard]] HarmonicSums total() const {
    HarmonicSums all(length_ / 2 + 1);
    for (const HarmonicSums& part : parts_) all += part;
    return all;
  }

  /// Its uncertainty is the stretch's, or the scatter between the parts if that is more.
  [[nodiscard]] Estimate coefficient(const EmptyStretch& stretch) const {
    Eigen::ArrayXd crosses(parts_.size());
    Eigen::ArrayXd powers(parts_.size());
    for (Index i = 0; i < crosses.size(); ++i) {
      const HarmonicSums& part = parts_[i];
      crosses[i] = part.cross.segment(stretch.first, stretch.bins).sum().real();
      powers[i] =
          (part.square_power + part.pedestal_cross).segment(stretch.first, stretch.bins).sum();
    }
    const double value = -crosses.sum() / powers.sum();
    const auto count = static_cast<double>(crosses.size());
    const double scatter =
        std::sqrt((crosses + value * powers).square().sum() * count / std::max(count - 1, 1.0)) /
        std::abs(powers.sum());
    const Estimate& curvature = stretch.curvature;
    return {value, std::max(curvature.uncertainty * std::pow(value / curvature.value, 2), scatter)};
  }

 private:
  void add(const Trace& trace, Index part) {
    const Burst burst(trace.samples);
    const Index before = std::min(burst.centre, length_ / 2);
    const Index after = std::min(trace.samples.size() - burst.centre, length_ / 2);
    if (std::min(before, after) < least_short_wing) return;
    const WingNoise noise(trace.samples, burst, length_, trace.transforms);
    if (burst.height < least_burst_over_noise * std::sqrt(noise.typical_variance())) return;

    Eigen::ArrayXd window(before + after);
    window << rising_taper(before), rising_taper(after).reverse();
    Samples fringes = trace.samples.segment(burst.centre - before, window.size());
    const double pedestal = (fringes.real() * window).sum() / window.sum();
    fringes -= pedestal;
    const Index bins = length_ / 2 + 1;
    const auto spectrum_of = [&](const Samples& values) -> Eigen::ArrayXcd {
      return trace.transforms(without_drift(values, window), length_).head(bins);
    };
    const Eigen::ArrayXcd linear = spectrum_of(fringes);
    const Eigen::ArrayXcd square = spectrum_of(fringes.square());

    HarmonicSums sums(bins);
    sums.cross = square.conjugate() * linear;
    // The square's fringes lie at the burst, where the window is 1.
    const double least_variance = noise.typical_variance() / 2;
    sums.cross_variance = square.abs2() * noise.variances().head(bins).max(least_variance) *
                          (static_cast<double>(length_) / 2);
    sums.pedestal_cross = 2 * pedestal * sums.cross.real();
    // Noise n adds 2 u n + n^2 to the square, and the measured fringes hold n already.
    const double variance = noise.typical_variance();
    sums.square_noise =
        2 * variance *
        std::max((window.square() * (2 * fringes.abs2() - variance)).sum(), variance);
    sums.square_power = square.abs2() - sums.square_noise;
    sums.fringe_power = linear.abs2();

    const double weight = std::pow(burst.height, 4);
    const std::scoped_lock lock(mutex_);
    parts_[part] += sums;
    ++traces_;
    weights_ += weight;
    weighted_heights_ += weight * burst.height;
    weighted_pedestals_ += weight * pedestal;
  }

  Index length_ = 0;
  std::mutex mutex_;
  std::vector<HarmonicSums> parts_;
  Index traces_ = 0;
  double weights_ = 0;
  double weighted_heights_ = 0;
  double weighted_pedestals_ = 0;
};

bool is_significant(const Estimate& estimate) {
  return std::abs(estimate.value) > least_significance * estimate.uncertainty;
}

Result<Estimate> judge_coefficient(const Harmonics& harmonics, const EmptyStretch& stretch) {
  const Estimate coefficient = harmonics.coefficient(stretch);
  // This is 1 + 2 a2 m, the slope of the correction at the pedestal.
  const double slope = coefficient.value / stretch.curvature.value;
  if (!(slope > 0.25 && slope < 4)) {
    return {{Status::refused,
             fmt::format("the fringes are curved, but no polynomial [1, a2] undoes that well on a "
                         "pedestal of {:.4g}. If that is mostly an offset, add the stage dark.",
                         harmonics.pedestal())}};
  }
  if (!is_significant(coefficient)) {
    return {{Status::refused,
             "there is signal outside the band, but the sweeps, views or parts of the image "
             "disagree on a coefficient. Look for clipping and for disturbed sweeps."}};
  }
  const auto cycles = [&](Index bin) {
    return static_cast<double>(bin) / static_cast<double>(harmonics.length());
  };
  Finding finding{
      Status::estimated,
      fmt::format("a2 = {:.4e} +- {:.1e}, which moves the burst's peak by {:.2g}%. It comes from "
                  "{:.3f} to {:.3f} cycles a sample in {} interferograms.",
                  coefficient.value, coefficient.uncertainty,
                  100 * std::abs(stretch.curvature.value) * harmonics.burst_height(),
                  cycles(stretch.first), cycles(stretch.first + stretch.bins), harmonics.traces())};
  if (std::abs(harmonics.pedestal()) < harmonics.burst_height() / 4) {
    finding.warnings.emplace_back(
        "the readings have no pedestal, as behind AC coupling. a2 then holds for this level of "
        "light, and does not undo the change of gain between a bright view and a dim one.");
  }
  return {finding, coefficient};
}

}  // namespace

Result<Estimate> estimate_nonlinearity(const Readings& readings,
                                       const std::optional<BadPixels>& bad) {
  if (readings.has_stage("nonlinearity"))
    return {{Status::skipped, "the config has the stage nonlinearity."}};
  if (readings.recordings().front().info.format.is_complex)
    return {{Status::refused, "the samples are complex, and so are not a detector's readings."}};
  const Harmonics harmonics(readings, bad);
  if (harmonics.traces() == 0) {
    return {{Status::refused,
             fmt::format("no interferogram is free of saturation and spikes, and has a centre "
                         "burst {} times above its noise with {} samples on each side.",
                         least_burst_over_noise, least_short_wing)}};
  }

  const HarmonicSums sums = harmonics.total();
  const double height = harmonics.burst_height();
  const auto below = find_empty_stretch(sums, Side::below_band, largest_effect / height);
  const double bound =
      below ? (std::abs(below->curvature.value) + 3 * below->curvature.uncertainty) * height : 1;
  if (below && is_significant(below->curvature) && bound > negligible_effect)
    return judge_coefficient(harmonics, *below);
  if (bound < largest_effect_called_linear) {
    return {{Status::not_needed,
             fmt::format("the detector is linear: any curvature moves the burst's peak by under "
                         "{:.2g}%.",
                         100 * bound)}};
  }

  // The electronics may have filtered the harmonics above the band, so their absence tells nothing.
  const auto above =
      find_empty_stretch(sums, Side::above_band, std::min(bound, largest_effect) / height);
  if (above && is_significant(above->curvature) &&
      std::abs(above->curvature.value) * height > largest_effect_called_linear) {
    Result<Estimate> result = judge_coefficient(harmonics, *above);
    if (result.value) {
      result.finding.warnings.emplace_back(
          "only the harmonics above the band could be used. If the electronics damp those, a2 is "
          "too small.");
    }
    return result;
  }
  return {{Status::refused,
           bound < largest_effect
               ? fmt::format("noise or light outside the band could hide a curvature that moves "
                             "the burst's peak by up to {:.2g}%. Record more sweeps, or narrow "
                             "the band with a filter.",
                             100 * bound)
               : "no stretch of the spectrum has harmonics and is free of light. Narrow the band "
                 "with a filter."}};
}

}  // namespace centerburst::characterize
