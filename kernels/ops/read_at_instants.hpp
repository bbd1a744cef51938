#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "kernels/instant.hpp"
#include "kernels/ops/path_number.hpp"
#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Reads samples that were taken at even times through a low-pass filter, at the instants of the
/// pixel's path. Past its ends a row keeps its last value. The rows are Precise.
struct ReadAtInstants {
  /// A sinc under the window (1 - u^2)^4.
  struct Filter {
    /// `cutoff` is in cycles a sample, and the window ends `reach` samples to each side.
    Filter(double cutoff, int reach)
        : taps(2 * reach), weight_steps(static_cast<int>(std::ceil(steps_per_cycle * cutoff))) {
      for (int step = 0; step <= weight_steps; ++step) {
        for (int sample = 1 - reach; sample <= reach; ++sample) {
          const double distance = static_cast<double>(step) / weight_steps - sample;
          const double angle = 2 * std::numbers::pi * cutoff * distance;
          const double sinc = distance == 0 ? 1 : std::sin(angle) / angle;
          weights.push_back(static_cast<float>(2 * cutoff * sinc *
                                               std::pow(1 - std::pow(distance / reach, 2), 4)));
        }
      }
    }

    /// Between rows this close, a straight line misses the true weights by about 1e-6.
    static constexpr double steps_per_cycle = 2048;

    int taps;
    int weight_steps;
    /// Rows of `taps` weights for even steps from one sample to the next, both included.
    std::vector<float> weights;
  };

  /// The samples after the last instant hold the burst if they span so much more than the others.
  static constexpr float cut_burst_ratio = 1.25;

  /// `count` for each path.
  ConstantView<Instant> instants;
  PathNumber path;
  ConstantView<float> weights;
  int taps;
  int weight_steps;
  /// In one part of a row, before and after.
  int samples;
  int count;

  auto views() { return std::tie(instants, path.table, weights); }
  [[nodiscard]] Index output_width(Index input_width) const {
    return input_width / samples * count;
  }
  [[nodiscard]] int taps_per_value() const { return 2 * taps; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    const Instant* own = instants.data + path.of(pixel) * count;
    for (Index part = 0; part * samples < rows.input_width; ++part) {
      const Precise* x = rows.in<Precise>(pixel) + part * samples;
      Precise* out = rows.out<Precise>(pixel) + part * count;
      Team::each(count, [&](int j) { out[j] = read(x, own[j]); });
      if (loses_burst<Team>(x, own[count - 1].sample + 1) && Team::is_leader())
        rows.flags[pixel] |= flag::zpd_at_edge;
    }
  }

 private:
  template <class Team>
  [[nodiscard]] CENTERBURST_TEAM_CODE bool loses_burst(const Precise* x, int kept) const {
    const auto span = [&](int first, int length) {
      const auto height = [&](int i) { return difference(x[first + i], x[0]); };
      return Team::max(length, height) + Team::max(length, [&](int i) { return -height(i); });
    };
    return kept < samples && span(kept, samples - kept) > cut_burst_ratio * span(0, kept);
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE Precise read(const Precise* x, Instant instant) const {
    const float row = instant.fraction * static_cast<float>(weight_steps);
    const int lower = lesser(static_cast<int>(row), weight_steps - 1);
    const float between = row - static_cast<float>(lower);
    const float* below = weights.data + Index{lower} * taps;
    const float* above = below + taps;
    // The taps work in float32, so the pedestal is set aside.
    const Precise level = x[instant.sample];
    const auto term = [&](int tap, Precise value) {
      return (below[tap] + between * (above[tap] - below[tap])) *
             static_cast<float>(difference(value, level));
    };
    const int first = instant.sample + 1 - taps / 2;
    const auto adjacent = [&](int tap) { return term(tap, x[first + tap]); };
    const auto clamped = [&](int tap) {
      return term(tap, x[lesser(greater(first + tap, 0), samples - 1)]);
    };
    return level + (first >= 0 && first + taps <= samples ? interleaved_sum<float>(taps, adjacent)
                                                          : interleaved_sum<float>(taps, clamped));
  }
};

}  // namespace centerburst::op
