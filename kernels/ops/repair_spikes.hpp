#pragma once

#include "kernels/pixel_samples.hpp"

namespace centerburst::op {

/// Replaces samples that stand out from their neighbours, except near the centre burst.
/// stages/despike.cpp explains the rule.
struct RepairSpikes {
  /// The neighbours on each side.
  static constexpr int reach = 16;

  double threshold;
  Index guard;
  /// Where the config says that the ZPD lies; `last_zpd` is negative if it does not.
  Index first_zpd;
  Index last_zpd;

  static auto views() { return std::tie(); }
  static int taps_per_value() { return reach; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const PixelSamples& pixel) const {
    const int samples = pixel.samples;
    double* x = pixel.x;
    const auto step = [&](int i) { return absolute(x[i + 1] - x[i]); };
    const auto swing = [&](int i) { return lesser(step(i), step(i + 2)); };
    int burst = Team::first_max(samples - 3, swing) + 1;
    bool has_burst = swing(burst - 1) > 4 * (Team::sum(samples - 3, swing) / (samples - 3));
    const Index outside = greater(first_zpd - burst, burst - last_zpd);
    if (last_zpd >= 0 && (!has_burst || outside > guard)) {
      const auto first = static_cast<int>(first_zpd);
      burst = first + Team::first_max(static_cast<int>(last_zpd) - first + 1, [&](int n) {
                const int i = first + n;
                return absolute(2 * x[i] - x[greater(i - 1, 0)] - x[lesser(i + 1, samples - 1)]);
              });
      has_burst = true;
    }
    const double quantum =
        -Team::max(samples - 1, [&](int i) { return step(i) > 0 ? -step(i) : -DBL_MAX; });

    // The excess of each sample over the threshold. Most have their neighbours at fixed distances.
    double* excess = pixel.spare(0);
    const double factor = threshold * (1 + 1e-6);
    const auto measure = [&](int i, int first, int other) {
      const Moments around = moments(x + first, x[i], x[other]);
      const double distance = x[i] - around.mean;
      excess[i] =
          distance * distance - factor * factor * greater(around.variance, quantum * quantum);
    };
    Team::each(samples - 2 * reach, [&](int first) { measure(first + reach, first, first); });
    Team::each(reach, [&](int i) {
      measure(i, 0, span - 1);
      measure(samples - 1 - i, samples - span, samples - span);
    });
    Team::sync();

    const Index spared = has_burst ? guard : -1;
    const auto is_spike = [&](int i) { return excess[i] > 0 && absolute(i - burst) > spared; };
    if (!any_of<Team>(samples, is_spike)) return;
    double* repaired = pixel.spare(1);
    Team::each(samples, [&](int i) {
      const int first = lesser(greater(i - reach, 0), samples - span);
      repaired[i] = is_spike(i) ? predict(x + first, i - first) : x[i];
    });
    Team::sync();
    Team::each(samples, [&](int i) { x[i] = repaired[i]; });
    pixel.raise<Team>(flag::spike_repaired);
  }

 private:
  static constexpr int span = 2 * reach + 1;

  struct Moments {
    double mean;
    double variance;
  };

  /// Of `span` values without one that equals `own`. `pivot` is another of them.
  CENTERBURST_TEAM_CODE static Moments moments(const double* values, double own, double pivot) {
    double sum = 0;
    double squares = 0;
    unrolled<span>([&](int j) {
      sum += values[j] - pivot;
      squares += (values[j] - pivot) * (values[j] - pivot);
    });
    sum -= own - pivot;
    squares -= (own - pivot) * (own - pivot);
    return {pivot + sum / (span - 1), (squares - sum * sum / (span - 1)) / (span - 2)};
  }

  CENTERBURST_TEAM_CODE static double predict(const double* values, int gap) {
    double mean = 0;
    for (int j = 0; j < span; ++j) mean += j == gap ? 0 : values[j] / (span - 1);
    if (gap < 2 || gap >= span - 2) return mean;
    const auto pair = [&](int j, int distance) {
      return values[j - distance] + values[j + distance] - 2 * mean;
    };
    double uu = 0;
    double uv = 0;
    double vv = 0;
    double uy = 0;
    double vy = 0;
    for (int j = 2; j < span - 2; ++j) {
      if (absolute(j - gap) <= 2) continue;
      const double u = pair(j, 1);
      const double v = pair(j, 2);
      uu += u * u, uv += u * v, vv += v * v;
      uy += u * (values[j] - mean), vy += v * (values[j] - mean);
    }
    const double ridge = 1e-4 * (uu + vv);
    uu += ridge, vv += ridge;
    const double determinant = uu * vv - uv * uv;
    if (!(determinant > 0)) return mean;
    return mean +
           ((vv * uy - uv * vy) * pair(gap, 1) + (uu * vy - uv * uy) * pair(gap, 2)) / determinant;
  }
};

}  // namespace centerburst::op
