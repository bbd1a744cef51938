#include "pipeline/paths/zero_crossings.hpp"

#include <fmt/core.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "core/options.hpp"
#include "pipeline/checks/median.hpp"

namespace centerburst {
namespace {

using Trace = Eigen::ArrayXd;

constexpr Index fewest_crossings = 16;
constexpr double fewest_samples_per_fringe = 3;
/// With more, what is counted is as likely a hum that hides the fringes.
constexpr Index most_usual_samples_per_fringe = 200;
/// Of the fringes' amplitude. A crossing counts once they have gone this far beyond it.
constexpr double hysteresis = 0.3;
/// Of the amplitude that a tenth of the sweep exceeds.
constexpr double least_amplitude = 0.2;
/// Of the usual speed.
constexpr double least_speed = 0.25;

struct HalfPeriods {
  Index of_fringes;
  /// Of a weak and far faster tone, which may be the true fringes under a hum.
  std::optional<Index> of_rival;
};

/// Roughly, in samples: the lags at which the signal differs most from itself. Neither noise nor a
/// drift moves those.
std::optional<HalfPeriods> find_half_periods(const Eigen::Map<const Trace>& laser) {
  struct Fall {
    Index peak_lag;
    double depth;
  };
  std::vector<Fall> falls;
  double peak = 0;
  Index peak_lag = 0;
  for (Index lag = 1; lag <= laser.size() / 8; lag += 1 + lag / 8) {
    const Index count = laser.size() - lag;
    const double difference = (laser.tail(count) - laser.head(count)).square().mean();
    if (difference > peak) peak = difference, peak_lag = lag;
    if (difference < 0.8 * peak) falls.push_back({peak_lag, peak - difference});
  }
  if (falls.empty()) return std::nullopt;
  // A shallow fall may come from a faster tone, such as the digitiser's own.
  const double deepest = std::ranges::max(falls, {}, &Fall::depth).depth;
  const auto first_above = [&](double depth) {
    return std::ranges::find_if(falls, [&](const Fall& fall) { return fall.depth >= depth; })
        ->peak_lag;
  };
  const Index own = first_above(deepest / 10);
  const Index rival = first_above(deepest / 400);
  return HalfPeriods{own, rival > 1 && 8 * rival <= own ? std::optional(rival) : std::nullopt};
}

/// Over `reach` samples to each side. Near an end, the window stops there.
Trace moving_mean(Trace x, Index reach) {
  const Index width = std::min(2 * reach + 1, x.size());
  Trace sums(x.size() + 1);
  sums[0] = 0;
  for (Index i = 0; i < x.size(); ++i) sums[i + 1] = sums[i] + x[i];
  for (Index i = 0; i < x.size(); ++i) {
    const Index first = std::clamp<Index>(i - reach, 0, x.size() - width);
    x[i] = (sums[first + width] - sums[first]) / static_cast<double>(width);
  }
  return x;
}

/// A laser signal without its offset and most of its noise.
struct LaserFringes {
  LaserFringes(const Eigen::Map<const Trace>& laser, Index usual_half_period)
      : half_period(usual_half_period), margin(half_period / 4), values(laser - laser.mean()) {
    const Index two_fringes = 4 * half_period;
    values -= moving_mean(moving_mean(values, two_fringes), two_fringes);
    values = moving_mean(std::move(values), margin);
    amplitudes = (2 * moving_mean(values.square(), two_fringes)).max(0).sqrt();
    const Trace some = amplitudes(Eigen::seq(0, Eigen::last, half_period));
    faint = least_amplitude * quantile_of({some.begin(), some.end()}, 0.9);
  }

  Index half_period;
  /// The samples at each end that lack neighbours to be smoothed with.
  Index margin;
  Trace values;
  Trace amplitudes;
  /// The amplitude below which they have faded.
  double faint;
};

/// On straight lines between the samples. Where noise makes several of one, their middle counts.
std::vector<double> find_crossings(const LaserFringes& fringes) {
  const Trace& y = fringes.values;
  const Index last = y.size() - 1 - fringes.margin;
  std::vector<double> times;
  double side = y[fringes.margin] < 0 ? -1 : 1;
  constexpr double none = -1;
  double earliest = none;
  double latest = none;
  for (Index i = fringes.margin + 1; i <= last; ++i) {
    if (side * y[i - 1] >= 0 && side * y[i] < 0) {
      latest = static_cast<double>(i - 1) + y[i - 1] / (y[i - 1] - y[i]);
      if (earliest == none) earliest = latest;
    }
    const double band = i < last ? hysteresis * std::max(fringes.amplitudes[i], fringes.faint) : 0;
    if (side * y[i] < -band) {
      times.push_back((earliest + latest) / 2);
      side = -side;
    }
    if (side * y[i] > band) earliest = none;
  }
  return times;
}

/// Moves each crossing from the straight line onto the sine through the same two samples.
void follow_sine(std::vector<double>& times) {
  const std::vector<double> straight = times;
  for (Index k = 0; k < std::ssize(times); ++k) {
    const Index first = std::clamp<Index>(k - 1, 0, std::ssize(times) - 3);
    const double step =
        2 * std::numbers::pi /
        std::max(straight[first + 2] - straight[first], fewest_samples_per_fringe - 0.5);
    const double whole = std::floor(times[k]);
    const double share = times[k] - whole;
    times[k] =
        whole + std::atan2(share * std::sin(step), 1 - share + share * std::cos(step)) / step;
  }
}

/// The first stretch of samples in which the fringes are faint or slow.
std::optional<IndexRange> find_lapse(const LaserFringes& fringes,
                                     const std::vector<double>& times) {
  const Index samples = fringes.values.size();
  const double longest = static_cast<double>(fringes.half_period) / least_speed;
  // Lapses this close together are one.
  const Index gap = 32 * fringes.half_period;
  std::optional<IndexRange> lapse;
  auto next = times.begin();
  for (Index i = 0; i < samples && !(lapse && i > lapse->last + gap); ++i) {
    while (next != times.end() && *next < static_cast<double>(i)) ++next;
    const double interval = (next != times.end() ? *next : static_cast<double>(samples)) -
                            (next != times.begin() ? next[-1] : 0);
    if (interval > longest || fringes.amplitudes[i] < fringes.faint)
      lapse = IndexRange{lapse ? lapse->first : i, i};
  }
  return lapse;
}

/// Whether the fringe next to a lapse is slow, as it is where a mirror turns.
bool is_turn(IndexRange lapse, const LaserFringes& fringes, const std::vector<double>& times) {
  const auto before = std::ranges::lower_bound(times, static_cast<double>(lapse.first));
  const auto after = std::ranges::lower_bound(times, static_cast<double>(lapse.last));
  const double period = before - times.begin() >= 3 ? before[-1] - before[-3]
                        : times.end() - after >= 3  ? after[2] - after[0]
                                                    : 0;
  return period > 3 * static_cast<double>(fringes.half_period);
}

/// The first crossing at which the fringes' phase jumps, beyond what their noise and the mirror's
/// vibration do around it. Lost fringes and a sudden turn show so; one displaced crossing does not.
std::optional<Index> find_jump(const std::vector<double>& times) {
  constexpr Index block = 4;
  const Index count = std::ssize(times) - 4 * block + 1;
  const auto block_sum = [&](Index first) { return Trace::Map(&times[first], block).sum(); };
  // In crossings. The third difference of four blocks is blind to a steady change of speed.
  const Trace jumps = Trace::NullaryExpr(count, [&](Index k) {
    const double outer = block_sum(k + 3 * block) - block_sum(k);
    const double inner = block_sum(k + 2 * block) - block_sum(k + block);
    return std::abs(1.5 * block * (3 * inner / outer - 1));
  });
  constexpr double always_harmless = 0.2;
  // Two crossings too many or too few give at least 1.7.
  constexpr double never_harmless = 1.2;
  constexpr double deviations = 12;
  constexpr Index surroundings = 128;
  for (Index k = 0; k < count; ++k) {
    if (jumps[k] <= always_harmless) continue;
    const auto around = [&](Index reach) {
      const Index first = std::max<Index>(k - reach, 0);
      return jumps.segment(first, std::min(k + reach + 1, count) - first);
    };
    const auto wide = around(surroundings);
    const auto own = around(4 * block);
    const double variance = (wide.square().sum() - own.square().sum()) /
                            static_cast<double>(std::max<Index>(wide.size() - own.size(), 1));
    if (jumps[k] <= never_harmless && jumps[k] * jumps[k] <= deviations * deviations * variance)
      continue;
    Index peak = 0;
    jumps.segment(k, std::min(2 * block, count - k)).maxCoeff(&peak);
    return k + peak + 2 * block;
  }
  return std::nullopt;
}

}  // namespace

ZeroCrossings::ZeroCrossings(std::span<const double> laser, Refuse refuse) {
  const auto lost = std::ranges::find_if_not(laser, [](double x) { return std::isfinite(x); });
  if (lost != laser.end())
    refuse(fmt::format("is not a number at sample {}. Measure again.", lost - laser.begin()));
  const Eigen::Map<const Trace> trace(laser.data(), std::ssize(laser));
  const std::optional<HalfPeriods> found = find_half_periods(trace);
  if (!found) refuse("shows no fringes. Check that it is the laser's channel.");
  const auto [half_period, rival] = found.value_or(HalfPeriods{1, {}});
  if (rival) {
    doubt_ =
        "has two periods, and the slower and stronger one is counted as its fringes. If that is "
        "hum, the spectra are wrong: filter it out.";
  } else if (2 * half_period > most_usual_samples_per_fringe) {
    doubt_ = fmt::format(
        "has about {} samples a fringe, which is unusually many. If that is the period of a hum, "
        "the spectra are wrong: filter it out.",
        2 * half_period);
  }

  const LaserFringes fringes(trace, half_period);
  times_ = find_crossings(fringes);
  first_rising_ = fringes.values[fringes.margin] < 0 ? 0 : 1;
  if (count() < fewest_crossings) {
    refuse(
        fmt::format("has {} zero crossings, and it takes {}. Check that it is the laser's "
                    "channel.",
                    count(), fewest_crossings));
  }
  if (const double period = 2 * (times_.back() - times_.front()) / static_cast<double>(count() - 1);
      period < fewest_samples_per_fringe) {
    refuse(
        fmt::format("has {:.2g} samples a fringe, and it takes {}. Sample faster, or slow the "
                    "mirror down.",
                    period, fewest_samples_per_fringe));
  }
  if (const auto lapse = find_lapse(fringes, times_)) {
    const std::string where =
        fmt::format("near sample {} (from {} to {})", (lapse->first + lapse->last) / 2,
                    lapse->first, lapse->last);
    refuse(is_turn(*lapse, fringes, times_)
               ? fmt::format("slows down {}, so the mirror turns round or stops there. Cut the "
                             "file into sweeps that each run one way.",
                             where)
               : fmt::format(
                     "fades {}, or the mirror stands still there, so the fringes cannot be "
                     "counted. Cut that part from the file, or align the laser and measure again.",
                     where));
  }
  follow_sine(times_);
  if (const auto jump = find_jump(times_)) {
    refuse(fmt::format(
        "loses count of its fringes near sample {:.0f}, as when the mirror turns round, or the "
        "laser fades or is disturbed. Cut the file there, or measure again.",
        times_[*jump]));
  }
}

double ZeroCrossings::time_of(double number) const {
  constexpr Index reach = 6;
  const auto whole = static_cast<Index>(number);
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Vector3d right = Eigen::Vector3d::Zero();
  for (Index k = std::max<Index>(whole + 1 - reach, 0); k <= std::min(whole + reach, count() - 1);
       ++k) {
    const double u = (static_cast<double>(k) - number) / reach;
    const Eigen::Vector3d powers(1, u, u * u);
    const Eigen::Vector3d weighted = (1 - u * u) * (1 - u * u) * powers;
    normal += weighted * powers.transpose();
    right += weighted * (times_[k] - times_[whole]);
  }
  return times_[whole] + normal.llt().solve(right)[0];
}

}  // namespace centerburst
