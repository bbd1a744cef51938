#pragma once

#include "kernels/precise.hpp"

namespace centerburst::op {

/// One sample among its 32 neighbours: whether it is a spike, and what they predict for it.
/// stages/despike.cpp explains the rule.
class Neighbourhood {
 public:
  /// The neighbours on each side, unless the row ends first.
  static constexpr int reach = 16;
  static constexpr int span = 2 * reach + 1;

  /// Their deviation counts as no less than `quantum`.
  CENTERBURST_TEAM_CODE Neighbourhood(const Precise* x, int samples, int i, float quantum)
      : x_(x + lesser(greater(i - reach, 0), samples - span)),
        own_(static_cast<int>(x + i - x_)),
        pivot_(x_[own_ == 0 ? 1 : 0]) {
    float largest = quantum;
    for_each_neighbour<quickly>([&](int j) { largest = greater(absolute(at(j)), largest); });
    gain_ = inverse_magnitude_of(largest);
    quantum_ = quantum * gain_;
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE bool is_spike(Precise threshold) const {
    float sum = 0;
    float squares = 0;
    for_each_neighbour<quickly>([&](int j) { sum += at(j), squares += at(j) * at(j); });
    const float distance = at(own_) - sum / neighbours;
    const float variance = (squares - sum * sum / neighbours) * (1 / (neighbours - 1));
    const auto factor = static_cast<float>(plain(threshold));
    const float limit = factor * factor * greater(variance, quantum_ * quantum_);
    const float excess = distance * distance - limit;
    return absolute(excess) > 1e-3F * limit ? excess > 0 : is_precisely_spike(threshold);
  }

  /// What they predict, less `level`.
  [[nodiscard]] CENTERBURST_TEAM_CODE float prediction(Precise level) const {
    float mean = 0;
    for_each_neighbour([&](int j) { mean += at(j) / neighbours; });
    return static_cast<float>(difference(pivot_, level)) + (mean + fitted_swing(mean)) / gain_;
  }

 private:
  static constexpr float neighbours = span - 1;

  /// So many at a time, for the loops on which a GPU's whole team often waits.
  static constexpr int quickly = 4;

  template <int Together = 1, class Visit>
  CENTERBURST_TEAM_CODE void for_each_neighbour(const Visit& visit) const {
    CENTERBURST_KEEP_LOOP
    for (int first = 0; first < span - 1; first += Together)
      unrolled<Together>([&](int n) { visit(first + n < own_ ? first + n : first + n + 1); });
  }

  /// Free of the level, and of about the size 1.
  [[nodiscard]] CENTERBURST_TEAM_CODE float at(int j) const {
    return static_cast<float>(difference(x_[j], pivot_) * gain_);
  }

  /// For a sample so near the threshold that float32 cannot tell.
  [[nodiscard]] CENTERBURST_TEAM_CODE bool is_precisely_spike(Precise threshold) const {
    const auto value = [&](int j) { return scaled(tidied(x_[j] - pivot_), gain_); };
    Precise sum{};
    Precise squares{};
    for_each_neighbour(
        [&](int j) { sum = sum + value(j), squares = squares + value(j) * value(j); });
    const Precise mean = scaled(tidied(sum), 1 / neighbours);
    const Precise distance = tidied(value(own_) - mean);
    const Precise variance = (squares - sum * mean) / (neighbours - 1);
    const auto exceeds = [&](Precise square) {
      return difference(distance * distance, threshold * threshold * square) > 0;
    };
    return exceeds(variance) && exceeds(precise(quantum_) * quantum_);
  }

  /// Fits y[j] = a (y[j-1] + y[j+1]) + b (y[j-2] + y[j+2]) around the sample, and applies that.
  /// On a slope those two terms are nearly alike, so it works with their sum u and difference v.
  [[nodiscard]] CENTERBURST_TEAM_CODE float fitted_swing(float mean) const {
    if (own_ < 2 || own_ >= span - 2) return 0;
    const auto pair = [&](int j, int distance) {
      return at(j - distance) + at(j + distance) - 2 * mean;
    };
    const auto sum_at = [&](int j) { return pair(j, 1) + pair(j, 2); };
    const auto difference_at = [&](int j) { return pair(j, 1) - pair(j, 2); };
    float uu = 0;
    float uv = 0;
    float vv = 0;
    float uy = 0;
    float vy = 0;
    CENTERBURST_KEEP_LOOP
    for (int j = 2; j < span - 2; ++j) {
      if (absolute(j - own_) <= 2) continue;
      const float u = sum_at(j);
      const float v = difference_at(j);
      uu += u * u, uv += u * v, vv += v * v;
      uy += u * (at(j) - mean), vy += v * (at(j) - mean);
    }
    const float ridge = 1e-4F * (uu + vv);
    uu += ridge, vv += ridge;
    const float determinant = uu * vv - uv * uv;
    if (!(determinant > 0)) return 0;
    // By elimination, whose errors the prediction hardly feels, unlike those of Cramer's rule.
    const float b = (uu * vy - uv * uy) / determinant;
    return (uy - uv * b) / uu * sum_at(own_) + b * difference_at(own_);
  }

  const Precise* x_;
  int own_;
  Precise pivot_;
  float gain_ = 1;
  float quantum_ = 0;
};

}  // namespace centerburst::op
