#pragma once

// Finds a burst against the hot view's by the envelope of their correlation. That is good to a few
// samples whatever their phases, so also for a scene that is colder than the instrument.

#include "kernels/survey/arithmetic.hpp"

namespace centerburst::survey {

template <class Team>
class EnvelopeSearch {
 public:
  struct Peak {
    int lag;
    /// The burst lies beyond the lags that were searched.
    bool is_out_of_reach;
  };

  static Index scratch_bytes(const Spectra& spectra) {
    return Index{spectra.pixels} * (cells_per_cycle + 1) * size_of<Phasor>;
  }

  CENTERBURST_SURVEY_CODE EnvelopeSearch(const Scan& scan, const Views& views,
                                         const Spectra& spectra, int sweep, std::byte* scratch)
      : scan_(scan),
        views_(views),
        spectra_(spectra),
        sweep_(sweep),
        width_(static_cast<int>(ceil(1 / (views.lit.step * cells_per_cycle)))),
        count_(views.lit.count / width_),
        cells_(reinterpret_cast<Phasor*>(scratch)) {}

  /// The lag is 0 unless a burst stands out, and higher than there.
  CENTERBURST_SURVEY_CODE Peak find(PixelSet left_out) {
    left_out_ = left_out;
    if (count_ < 2) return {0, false};
    // Of the products of the bins: their power, how they turn to the next and to the next that has
    // other noise, and the number of pixels.
    const auto whole = add_up<Team>(spectra_.pixels * count_, [&](int i) {
      Sums<6> sums{};
      if (!is_usable(i / count_)) return sums;
      const int first = views_.lit.first + i % count_ * width_;
      const auto before = [&](int k, int lag) {
        return conjugate(product(i / count_, greater(k - lag, views_.lit.first)));
      };
      for (int k = first; k < first + width_; ++k) {
        const Phasor own = product(i / count_, k);
        const Phasor next = own * before(k, 1);
        const Phasor second = own * before(k, 2);
        sums = {{sums[0] + power_of(own), sums[1] + next.re, sums[2] + next.im, sums[3] + second.re,
                 sums[4] + second.im, 1.0 / count_}};
      }
      return sums;
    });
    const double pixels = greater(whole[5], 1.0);
    // What products of random phase would give, and what their noise can add, with room for chance.
    const double least_height = whole[0] * scan_.oversampling() * (1 + 10 / sqrt(2 * pixels));
    const double least_gain = greater(whole[0] - magnitude({whole[3], whole[4]}), 0.0) *
                              scan_.oversampling() * (15 + 4 * sqrt(2 * pixels)) / pixels;
    const Candidate near = scan_about(0);
    const double at_zero =
        add_up<Team>(spectra_.pixels, [&](int pixel) { return Sums<1>{{height(pixel, 0)}}; })[0];

    const double centroid = rint(-atan2(whole[2], whole[1]) / (full_turn * views_.lit.step));
    if (absolute(centroid) > largest_slip) {
      constexpr double least_far_ratio = 4;
      const Candidate far = scan_about(centroid);
      if (-far.cost > least_height && far.cost < least_far_ratio * near.cost) return {0, true};
    }
    const bool stands_out = -near.cost > least_height && -near.cost > at_zero + least_gain;
    return {stands_out ? static_cast<int>(near.first) : 0, false};
  }

 private:
  /// The envelope of a scene near the instrument's temperature peaks beside the slip.
  static constexpr int largest_lag = largest_slip + 16;
  static constexpr int cells_per_cycle = 256;

  [[nodiscard]] CENTERBURST_SURVEY_CODE bool is_usable(int pixel) const {
    return !left_out_.has(pixel) && spectra_.is_usable(sweep_, pixel) &&
           views_.hot.is_usable(sweep_, pixel);
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE Phasor product(int pixel, int k) const {
    return times(bin_of(spectra_.row(sweep_, pixel), k) *
                     conjugate(bin_of(views_.hot.row(sweep_, pixel), k)),
                 views_.unit);
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE Candidate scan_about(double centre) const {
    Team::sync();
    Team::each(spectra_.pixels * count_, [&](int i) {
      const int first = views_.lit.first + i % count_ * width_;
      Undoing turn(centre, views_.lit.frequency(first), views_.lit.step);
      Phasor sum{};
      for (int k = first; k < first + width_ && is_usable(i / count_); ++k)
        sum = sum + product(i / count_, k) * turn.next();
      cells_[i] = sum;
    });
    Team::sync();
    const int reach = lesser(largest_lag, (scan_.samples - 1) / 2);
    return best_of<Team>(2 * reach + 1, [&](int i) {
      double sum = 0;
      for (int pixel = 0; pixel < spectra_.pixels; ++pixel) sum += height(pixel, i - reach);
      return Candidate{-sum, centre + i - reach};
    });
  }

  /// The two halves of the band count apart, as the scene may be warmer than the instrument in one
  /// and colder in the other.
  [[nodiscard]] CENTERBURST_SURVEY_CODE double height(int pixel, double lag) const {
    const Phasor* cells = cells_ + Index{pixel} * count_;
    const Phasor turn = undoing(lag, views_.lit.step * width_);
    Phasor lower{};
    Phasor upper{};
    for (int c = count_ / 2 - 1; c >= 0; --c) {
      lower = lower * turn + cells[c];
      upper = upper * turn + cells[count_ / 2 + c];
    }
    return power_of(lower) + power_of(upper);
  }

  const Scan& scan_;
  const Views& views_;
  const Spectra& spectra_;
  int sweep_;
  /// Of each pixel's cells: their bins, and their number.
  int width_;
  int count_;
  Phasor* cells_;
  PixelSet left_out_;
};

}  // namespace centerburst::survey
