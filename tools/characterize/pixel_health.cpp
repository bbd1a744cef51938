#include "tools/characterize/pixel_health.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "pipeline/checks/median.hpp"

namespace centerburst::characterize {
namespace {

constexpr double untested = std::numeric_limits<double>::quiet_NaN();

/// Fewer neighbours than this do not tell what is usual.
constexpr Index least_neighbours = 4;
/// Gaussian scatter passes this many standard deviations in one pixel of 10^9.
constexpr double outlier_deviations = 6;
/// Noise alone gives a response of under twice its rms.
constexpr double least_response_over_noise = 10;

/// Of one interferogram. All are NaN if it is constant or not finite.
struct Vitals {
  float level = untested;
  /// The burst's rms.
  float response = untested;
  float noise = untested;
  float noise_error = untested;
  /// The largest step of the level, over the scatter on its two sides.
  float jump = untested;
};

/// A cosmic ray would raise the noise in every bin. This levels each sample that holds most of the
/// variance around it, which may also be a sharp burst.
Samples without_spikes(Samples samples, const RunningMoments& moments) {
  for (Index i = 0; i < samples.size(); ++i) {
    const Index run = std::clamp<Index>(i - moments.width / 2, 0, moments.means.size() - 1);
    if (std::norm(samples[i] - moments.means[run]) >
        0.75 * static_cast<double>(moments.width) * moments.variances[run]) {
      const Index left = i > 0 ? i - 1 : 1;
      const Index right = i + 1 < samples.size() ? i + 1 : left;
      samples[i] = (samples[left] + samples[right]) / 2.0;
    }
  }
  return samples;
}

Vitals vitals_of(const Trace& trace) {
  constexpr Index most_noise_samples = 1024;
  const Samples& samples = trace.samples;
  if ((trace.flags & flag::unusable) != 0) return {};
  const RunningMoments moments(samples);
  const Burst burst(samples, moments);
  const Samples quiet = without_spikes(samples, moments);
  const WingNoise wing(quiet, Burst(quiet),
                       std::min(most_noise_samples, power_of_two_from(samples.size() * 3 / 4)),
                       trace.transforms);
  // A spike or a burst widens the scatter more than it moves the mean, and so is no jump.
  const Index pairs = moments.means.size() - moments.width;
  const Eigen::ArrayXd scatter =
      (moments.variances.tail(pairs) + moments.variances.head(pairs)) / 2;
  const double jump = std::sqrt(((moments.means.tail(pairs) - moments.means.head(pairs)).abs2() /
                                 scatter.max(wing.typical_variance()))
                                    .maxCoeff());
  const double largest_jump_of_noise = 4.8 / std::sqrt(static_cast<double>(moments.width));

  return {static_cast<float>(quiet.real().mean()), static_cast<float>(burst.rms),
          static_cast<float>(std::sqrt(wing.typical_variance())),
          static_cast<float>(wing.relative_error()),
          static_cast<float>(std::max(jump, largest_jump_of_noise))};
}

/// Takes logarithms of ratios to scores. The limit is `least_factor`, or what the pixels' scatter
/// reaches if that is more.
void score_against_scatter(PixelMap& logarithms, double least_factor,
                           double most_factor = std::numeric_limits<double>::infinity()) {
  const std::vector<double> tested = numbers_in(logarithms);
  if (tested.empty()) return;
  const double limit =
      std::min(std::max(outlier_deviations * robust_deviation(tested), std::log(least_factor)),
               std::log(most_factor));
  for (double& value : logarithms) value /= limit;
}

class Examination {
 public:
  Examination(Pass& pass, Index kept_bytes)
      : pixels_(volume(pass.image())), sweeps_(pass.sweeps()), around_(pass.image()) {
    constexpr Index maps = 12;
    pass.reserve(kept_bytes + pixels_ * (sweeps_ * size_of<Vitals> + maps * size_of<double>));
    vitals_.resize(pixels_ * sweeps_);
    pass.run([&](const Trace& trace) {
      vitals_[trace.sweep * pixels_ + trace.pixel] = vitals_of(trace);
    });
    response_ = median_over_sweeps(&Vitals::response);
    noise_ = median_over_sweeps(&Vitals::noise);
    brightness_ = map_of([&](Index pixel) { return brightness_at(pixel); });
  }

  [[nodiscard]] PixelHealth health() const {
    PixelHealth health{dead_pixels(), map_of([&](Index pixel) { return dimness_at(pixel); }),
                       lone_dimness(), noisiness(), blinking()};
    score_against_scatter(health.dimness, 2, 10);
    return health;
  }

 private:
  template <class Value>
  [[nodiscard]] PixelMap map_of(const Value& value) const {
    PixelMap map(pixels_);
    for (Index pixel = 0; pixel < pixels_; ++pixel) map[pixel] = value(pixel);
    return map;
  }

  [[nodiscard]] const Vitals& at(Index sweep, Index pixel) const {
    return vitals_[sweep * pixels_ + pixel];
  }

  [[nodiscard]] PixelMap median_over_sweeps(float Vitals::*member) const {
    return map_of([&](Index pixel) {
      std::vector<double> values;
      for (Index sweep = 0; sweep < sweeps_; ++sweep) {
        if (const float value = at(sweep, pixel).*member; !std::isnan(value))
          values.push_back(value);
      }
      return values.empty() ? untested : median_of(std::move(values));
    });
  }

  [[nodiscard]] double neighbours_quantile(const PixelMap& map, Index pixel, double share) const {
    std::vector<double> values = around_.values(map, pixel, 2);
    return std::ssize(values) < least_neighbours ? untested : quantile_of(std::move(values), share);
  }

  /// A pixel at the corner of a region has a third of its neighbours inside that.
  [[nodiscard]] double high_among_neighbours(const PixelMap& map, Index pixel) const {
    return neighbours_quantile(map, pixel, 0.75);
  }

  /// A sweep that failed for the whole array is no pixel's fault.
  [[nodiscard]] std::vector<bool> dead_pixels() const {
    std::vector<Index> alive(sweeps_);
    for (Index trace = 0; trace < pixels_ * sweeps_; ++trace)
      alive[trace / pixels_] += std::isnan(vitals_[trace].response) ? 0 : 1;
    const Index most_alive = std::ranges::max(alive);
    std::vector<bool> is_dead(pixels_);
    for (Index pixel = 0; pixel < pixels_; ++pixel) {
      Index balance = 0;
      for (Index sweep = 0; sweep < sweeps_; ++sweep) {
        if (2 * alive[sweep] >= most_alive)
          balance += std::isnan(at(sweep, pixel).response) ? 1 : -1;
      }
      is_dead[pixel] = balance > 0;
    }
    return is_dead;
  }

  /// More light than the neighbours get excuses more noise and drift.
  [[nodiscard]] double brightness_at(Index pixel) const {
    if (!(response_[pixel] > least_response_over_noise * noise_[pixel])) return 1;
    return std::fmax(response_[pixel] / high_among_neighbours(response_, pixel), 1);
  }

  /// The logarithm of `usual` over the pixel's response, if so much light would be seen.
  [[nodiscard]] double shortfall(Index pixel, double usual) const {
    const bool is_lit = usual > least_response_over_noise * neighbours_quantile(noise_, pixel, 0.5);
    return is_lit ? std::log(usual / response_[pixel]) : untested;
  }

  [[nodiscard]] double dimness_at(Index pixel) const {
    return shortfall(pixel, neighbours_quantile(response_, pixel, 0.5));
  }

  [[nodiscard]] PixelMap lone_dimness() const {
    const auto against_dimmest = [&](const PixelMap& responses, Index spared) {
      PixelMap scores = map_of([&](Index pixel) {
        std::vector<double> values = around_.values(responses, pixel, 1);
        std::ranges::sort(values);
        return std::ssize(values) > spared ? shortfall(pixel, values[spared]) : untested;
      });
      score_against_scatter(scores, 4, 20);
      return scores;
    };
    // Two bad pixels may touch. The end of a dark line also has one dim neighbour, but that one is
    // no suspect, and so stays to be compared with.
    const PixelMap suspicion = against_dimmest(response_, 1);
    return against_dimmest(
        map_of([&](Index pixel) { return suspicion[pixel] > 1 ? untested : response_[pixel]; }), 0);
  }

  [[nodiscard]] PixelMap noisiness() const {
    PixelMap scores = map_of([&](Index pixel) {
      return std::log(noise_[pixel] / high_among_neighbours(noise_, pixel) / brightness_[pixel]);
    });
    const std::vector<double> errors = numbers_in(median_over_sweeps(&Vitals::noise_error));
    if (errors.empty()) return scores;
    // In a small image the scatter is known poorly, so that of the estimate itself is a floor.
    const double error = median_of(errors) / std::sqrt(static_cast<double>(sweeps_));
    score_against_scatter(scores, std::max(2.0, std::exp(outlier_deviations * error)));
    return scores;
  }

  /// Each sweep is judged alone, so that a disturbance of one hides nothing in the others.
  [[nodiscard]] PixelMap blinking() const {
    constexpr double jump_factor = 3;
    constexpr double shift_factor = 5;
    // No smooth curve, however bright, gives a jump above 4.2.
    constexpr double certain_jump = 6;
    PixelMap scores(pixels_, untested);
    for (Index sweep = 0; sweep < sweeps_; ++sweep) {
      const PixelMap jumps = map_of([&](Index pixel) { return at(sweep, pixel).jump; });
      const PixelMap shifts = map_of([&](Index pixel) {
        return std::abs(at(sweep, pixel).level - at(std::max<Index>(sweep - 1, 0), pixel).level);
      });
      for (Index pixel = 0; pixel < pixels_; ++pixel) {
        const double usual_jump = jump_factor * high_among_neighbours(jumps, pixel);
        const double jump_limit =
            std::max(usual_jump, std::min(usual_jump * brightness_[pixel], certain_jump));
        const double shift_limit = shift_factor * brightness_[pixel] *
                                   std::max(high_among_neighbours(shifts, pixel), noise_[pixel]);
        scores[pixel] = std::fmax(
            scores[pixel], std::fmax(jumps[pixel] / jump_limit, shifts[pixel] / shift_limit));
      }
    }
    return scores;
  }

  Index pixels_;
  Index sweeps_;
  Neighbourhood around_;
  /// [sweep][pixel]
  std::vector<Vitals> vitals_;
  PixelMap response_;
  PixelMap noise_;
  PixelMap brightness_;
};

}  // namespace

PixelHealth examine_pixels(Pass& pass, Index kept_bytes) {
  return Examination(pass, kept_bytes).health();
}

}  // namespace centerburst::characterize
