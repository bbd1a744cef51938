#pragma once

// Finds the delay between two measurements of the same interferogram, from their cross-spectrum.

#include "kernels/survey/arithmetic.hpp"

namespace centerburst::survey {

/// At one bin: a spectrum times the conjugate of the one that it is compared with, and the power
/// of the latter.
struct CrossBin {
  Phasor product;
  double power;
};

/// A correlation must be so many times its error to show a shift.
inline constexpr double least_peak = 6;

struct Shift {
  double samples;
  Match match;
};

/// Gives a sweep its shift, and the taps of a windowed sinc for the band of that folding order.
CENTERBURST_SURVEY_CODE void set_shift(SweepVerdict& verdict, double samples, int folding_order) {
  verdict.shift = static_cast<float>(samples);
  const double fraction = verdict.shift - floor(double{verdict.shift});
  for (int tap = 0; tap < 2 * SweepVerdict::tap_reach && fraction > 0; ++tap) {
    const double t = fraction - (tap + 1 - SweepVerdict::tap_reach);
    const double window = exp(10 * (sqrt(1 - square(t / SweepVerdict::tap_reach)) - 1));
    const double envelope = undoing(t, 0.25).im / (full_turn / 4 * t);
    verdict.taps[tap] =
        static_cast<float>(window * envelope * undoing(t, (2.0 * folding_order + 1) / 4).re);
  }
}

template <class Team>
class ShiftSearch {
 public:
  /// Between sweeps that both may have slipped.
  static constexpr int largest_lag = 2 * largest_slip;
  /// At that lag, a cell's phase turns by a quarter across it.
  static constexpr int cells_per_cycle = 4 * largest_lag;
  static constexpr Index scratch_bytes = (cells_per_cycle + 1) * size_of<CrossBin>;

  /// With `may_drift` the two were measured at different times, and their phases may differ for
  /// that reason.
  CENTERBURST_SURVEY_CODE ShiftSearch(const Scan& scan, bool may_drift, std::byte* scratch)
      : scan_(scan),
        may_drift_(may_drift),
        width_(static_cast<int>(ceil(1 / (scan.band.step * cells_per_cycle)))),
        count_(scan.band.count / width_),
        first_(scan.band.frequency(scan.band.first + (width_ - 1) / 2.0)),
        step_(scan.band.step * width_),
        cells_(reinterpret_cast<CrossBin*>(scratch)) {}

  /// `cross(k)` gives the CrossBin of a row's bin. A shift that the data do not demand is 0.
  template <class Cross>
  CENTERBURST_SURVEY_CODE Shift find(const Cross& cross) {
    constexpr int least_cells = 8;
    if (count_ < least_cells) return {0, {{1, 0}, {1, 0}, INFINITY}};
    fill(cross, 0);
    if (!(power_ > 0)) return {0, {{1, 0}, {1, 0}, INFINITY}};
    const Phasor as_measured = correlation(0);
    double best = search();
    if (absolute(best) > 2) fill(cross, rint(best));
    for (int round = 0; round < 4; ++round) best -= lesser(greater(newton_step(best), -0.5), 0.5);

    const double error =
        sqrt(add_up<Team>(count_, [&](int c) { return Sums<1>{{noise_at(c, best)}}; })[0]);
    const double found = decide(best, error);
    const Phasor as_shifted = times(correlation(found), 1 / power_);
    const bool is_astray = (scan_.folding_order < 0 && found != rint(found)) ||
                           (as_shifted.re < 0.7 && lies_elsewhere(cross, found));
    return {is_astray ? 0 : found,
            {times(as_measured, 1 / power_), as_shifted, error / power_, is_astray}};
  }

 private:
  /// Cells so far apart have independent noise.
  static constexpr int lag = 2;
  /// Complex samples can have their light about 0, where it makes no fringes.
  static constexpr double least_frequency = 0.02;

  template <class Cross>
  CENTERBURST_SURVEY_CODE void fill(const Cross& cross, double origin) {
    origin_ = origin;
    Team::sync();
    const double mean =
        add_up<Team>(count_,
                     [&](int c) {
                       const int first = scan_.band.first + c * width_;
                       Undoing turn(origin, scan_.band.frequency(first), scan_.band.step);
                       CrossBin sum{};
                       for (int k = first; k < first + width_; ++k) {
                         const CrossBin bin = cross(k);
                         sum = {sum.product + bin.product * turn.next(), sum.power + bin.power};
                       }
                       cells_[c] = sum;
                       return Sums<1>{{sum.power}};
                     })[0] /
        count_;
    const auto sums = add_up<Team>(count_, [&](int c) {
      // Cells without light would only add noise.
      const double weight = cells_[c].power / (cells_[c].power + mean) / mean;
      cells_[c] = {times(cells_[c].product, weight), cells_[c].power * weight};
      return Sums<2>{{cells_[c].power, cells_[c].power * frequency(c)}};
    });
    power_ = sums[0];
    mean_frequency_ = sums[1] / sums[0];
    Team::sync();
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE double frequency(int cell) const {
    return first_ + cell * step_;
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE Phasor at(int cell, double delay) const {
    return cells_[cell].product * undoing(delay - origin_, frequency(cell));
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE Phasor correlation(double delay) const {
    const auto sums = add_up<Team>(count_, [&](int c) { return bits_as<Sums<2>>(at(c, delay)); });
    return {sums[0], sums[1]};
  }

  /// The top of the highest fringe of the correlation, roughly.
  [[nodiscard]] CENTERBURST_SURVEY_CODE double search() const {
    const int reach = lesser(largest_lag, (scan_.samples - 1) / 2);
    return best_of<Team>(reach + 1,
                         [&](int distance) {
                           Undoing turn(distance, first_, step_);
                           Phasor late{};
                           Phasor early{};
                           for (int c = 0; c < count_; ++c) {
                             const Phasor factor = turn.next();
                             late = late + cells_[c].product * factor;
                             early = early + cells_[c].product * conjugate(factor);
                           }
                           return Candidate::better(near(distance, late), near(-distance, early));
                         })
        .first;
  }

  /// The best delay within half a sample of a whole one, at which the correlation is `value`.
  [[nodiscard]] CENTERBURST_SURVEY_CODE Candidate near(double whole, Phasor value) const {
    if (absolute(mean_frequency_) < least_frequency) return {-value.re, whole};
    const double wanted = -atan2(value.im, value.re) / (full_turn * mean_frequency_);
    const double part = lesser(greater(wanted, -0.5), 0.5);
    return {-(value * undoing(part, mean_frequency_)).re, whole + part};
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE double newton_step(double delay) const {
    const auto sums = add_up<Team>(count_, [&](int c) {
      const Phasor value = at(c, delay);
      const double omega = full_turn * frequency(c);
      return Sums<2>{{omega * value.im, omega * omega * value.re}};
    });
    return sums[1] > 0 ? sums[0] / sums[1] : 0;
  }

  /// A cell's share in the variance of a correlation. At the right delay, the imaginary parts are
  /// noise.
  [[nodiscard]] CENTERBURST_SURVEY_CODE double noise_at(int cell, double delay) const {
    const int other = cell + lag < count_ ? cell + lag : cell - lag;
    return square(at(cell, delay).im - at(other, delay).im) / 2 *
           (1 + (scan_.oversampling() - 1) / width_);
  }

  /// The power of the imaginary parts beyond their noise, after a turn by `factor`.
  [[nodiscard]] CENTERBURST_SURVEY_CODE double misfit(double delay, Phasor factor = {1, 0}) const {
    return add_up<Team>(count_ - lag, [&](int c) {
      return Sums<1>{{(at(c, delay) * factor).im * (at(c + lag, delay) * factor).im}};
    })[0];
  }

  /// Whether the products turn steadily from bin to bin, as those of two clear bursts do, and yet
  /// do not add up at that delay.
  template <class Cross>
  [[nodiscard]] CENTERBURST_SURVEY_CODE bool lies_elsewhere(const Cross& cross,
                                                            double delay) const {
    const Band& band = scan_.band;
    const auto turning = add_up<Team>(band.count - lag, [&](int i) {
      const Phasor turn =
          cross(band.first + i + lag).product * conjugate(cross(band.first + i).product);
      return Sums<3>{{turn.re, turn.im, magnitude(turn)}};
    });
    if (!(magnitude({turning[0], turning[1]}) > 0.8 * turning[2])) return false;
    const auto sums = add_up<Team>(band.count, [&](int i) {
      const Phasor product =
          cross(band.first + i).product * undoing(delay, band.frequency(band.first + i));
      return Sums<3>{{product.re, product.im, magnitude(product)}};
    });
    return magnitude({sums[0], sums[1]}) < 0.3 * sums[2];
  }

  /// Chooses among 0, the nearest whole delay and the best one.
  [[nodiscard]] CENTERBURST_SURVEY_CODE double decide(double best, double error) const {
    constexpr double least_gain = 5;
    const double peak = correlation(best).re;
    const double pace = greater(absolute(mean_frequency_), least_frequency);
    const auto beats = [&](double other) {
      const double variance = add_up<Team>(count_, [&](int c) {
        return Sums<1>{{noise_at(c, best) * 2 * (1 - undoing(best - other, frequency(c)).re)}};
      })[0];
      // The top is a parabola, on which a gain over its own error is half the step over its error.
      const double needed = absolute(best - other) * pace < 0.125 ? least_gain / 2 : least_gain;
      return peak - correlation(other).re > needed * sqrt(variance);
    };
    if (!(peak > least_peak * error) || !beats(0)) return 0;

    const double whole = rint(best);
    // A part of a sample must explain nearly all, since a drift looks much like one.
    const double least_fall = may_drift_ ? 300 : 30;
    constexpr double least_radians = 3e-4;
    const double doubt = (may_drift_ ? 1 : -3) * square(error) / sqrt(static_cast<double>(count_));
    const bool takes_part = absolute(best - whole) * full_turn * pace > least_radians &&
                            beats(whole) && misfit(whole) > least_fall * (misfit(best) + doubt);
    const double found = takes_part ? best : whole;
    if (!may_drift_ || found == 0) return found;
    // Near the instrument's own temperature, a drift turns the whole spectrum by one angle.
    const Phasor unmoved = correlation(0);
    const double as_drift =
        misfit(0, times(conjugate(unmoved), 1 / magnitude(unmoved))) + misfit(0) / 100;
    return misfit(found) < as_drift || magnitude(unmoved) < peak / 2 ? found : 0;
  }

  const Scan& scan_;
  bool may_drift_;
  /// Of the cells: their bins, their number, and their frequencies.
  int width_;
  int count_;
  double first_;
  double step_;
  /// With the delay `origin_` undone.
  CrossBin* cells_;
  double origin_ = 0;
  double power_ = 0;
  double mean_frequency_ = 0;
};

}  // namespace centerburst::survey
