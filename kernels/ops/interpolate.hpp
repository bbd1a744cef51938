#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Value j becomes s gains[j] x(s positions[j] - origin), x being interpolated between the bins.
struct Interpolate {
  /// A pixel whose s is under this, or over its inverse, becomes NaN and is flagged.
  static constexpr double least_scale = 0.5;
  /// Between rows of weights this close, a straight line misses the true ones by under 2e-6.
  static constexpr int weight_steps = 1024;

  /// Rows of `taps` weights for even steps from one bin to the next, both included. Two taps
  /// are linear, and more are a sinc under the exponential of a semicircle.
  static std::vector<float> tabulate_weights(int taps) {
    std::vector<float> table;
    for (int step = 0; step <= weight_steps; ++step) {
      const double fraction = static_cast<double>(step) / weight_steps;

      for (int bin = 1 - taps / 2; bin <= taps / 2; ++bin) {
        const double distance = fraction - bin;
        const double u = 2 * distance / taps;
        const double angle = std::numbers::pi * distance;
        const double sinc = distance == 0 ? 1 : std::sin(angle) / angle;
        table.push_back(static_cast<float>(
            taps == 2 ? 1 - absolute(distance) : sinc * std::exp(10 * (std::sqrt(1 - u * u) - 1))));
      }
    }
    return table;
  }

  PreciseView positions;
  double origin;
  PreciseView gains;
  /// Holds s, which is 1 without it.
  TableView scale;
  int taps;
  ConstantView<float> weight_table;
  /// 2 for complex bins.
  int parts;

  auto views() { return std::tie(positions, gains, scale, weight_table); }
  [[nodiscard]] Index output_width(Index /*input_width*/) const {
    return Index{positions.size} * parts;
  }
  [[nodiscard]] int taps_per_value() const { return 2 * taps; }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    float* out = rows.out(pixel);
    const Precise s = scale.exists() ? precise(*scale.row<double>(pixel)) : precise(1.0F);
    if (!(plain(s) >= Plain{least_scale} && plain(s) <= Plain{1 / least_scale})) {
      if (Team::is_leader()) rows.flags[pixel] |= flag::undefined;
      return Team::each(rows.output_width, [&](int j) { out[j] = NAN; });
    }
    const int bins = rows.input_width / parts;
    const Precise start = precise(origin);
    for (int part = 0; part < parts; ++part) {
      const float* in = rows.in(pixel) + part;
      Team::each(rows.output_width / parts, [&](Index j) {
        const auto [bin, fraction] = locate(s * positions[j] - start, bins);
        const float row = fraction * weight_steps;
        const int lower = lesser(static_cast<int>(row), weight_steps - 1);
        const float* weights = weight_table.data + Index{lower} * taps;
        const auto between = row - static_cast<float>(lower);
        const auto weight = [&](int tap) {
          return weights[tap] + between * (weights[taps + tap] - weights[tap]);
        };
        const int first = bin + 1 - taps / 2;
        const auto adjacent = [&](int tap) { return weight(tap) * in[first + tap]; };
        const auto clamped = [&](int tap) {
          return weight(tap) * in[Index{lesser(greater(first + tap, 0), bins - 1)} * parts];
        };
        const float sum = parts == 1 && first >= 0 && first + taps <= bins
                              ? interleaved_sum<float>(taps, adjacent)
                              : interleaved_sum<float>(taps, clamped);
        out[j * parts + part] = static_cast<float>(plain(s) * plain(gains[j]) * sum);
      });
    }
  }

 private:
  struct Place {
    int bin;
    float fraction;
  };

  /// Beyond the reach of the taps, all positions are alike.
  [[nodiscard]] CENTERBURST_TEAM_CODE Place locate(Precise position, int bins) const {
    const Plain rough = plain(position);
    if (rough < static_cast<Plain>(-taps)) return {-taps, 0};
    if (rough > static_cast<Plain>(bins + taps)) return {bins + taps, 0};
    const Plain whole = floor(rough);
    const auto rest = static_cast<float>(difference(position, precise(whole)));
    return {static_cast<int>(whole) + static_cast<int>(floorf(rest)), rest - floorf(rest)};
  }
};

}  // namespace centerburst::op
