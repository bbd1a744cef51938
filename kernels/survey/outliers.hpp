#pragma once

// Finds dead, dim and disturbed sweeps by the magnitudes of their spectra, which neither a slip nor
// the phase of a direction changes. Some of the sampled pixels vote, so that a spike in one
// costs no sweep.

#include "kernels/survey/arithmetic.hpp"

namespace centerburst::survey {

/// Compares the sweeps of one pixel.
template <class Team>
class SweepComparison {
 public:
  static Index scratch_bytes(const Work& work) {
    return (Index{reference_count} * work.scan.band.count + most_cells) * size_of<double> +
           work.spectra.sweeps * (size_of<Deviation> + most_cells * size_of<Cell>);
  }

  CENTERBURST_SURVEY_CODE SweepComparison(const Work& work, int pixel, std::byte* scratch)
      : work_(work),
        spectra_(work.spectra),
        band_(work.scan.band),
        pixel_(pixel),
        cells_(greater(lesser(band_.count / least_cell_bins, most_cells), 1)),
        references_(reinterpret_cast<double*>(scratch)),
        usual_(references_ + Index{reference_count} * band_.count),
        deviations_(reinterpret_cast<Deviation*>(usual_ + most_cells)),
        sums_(reinterpret_cast<Cell*>(deviations_ + spectra_.sweeps)) {}

  CENTERBURST_SURVEY_CODE void vote() const {
    Team::each(reference_count * band_.count, [&](int i) {
      references_[i] =
          median_over(i / band_.count, [&](int sweep) { return height(sweep, i % band_.count); });
    });
    Team::sync();
    Team::each(spectra_.sweeps * cells_,
               [&](int i) { sums_[i] = sum_cell(i / cells_, i % cells_); });
    Team::sync();
    Team::each(spectra_.sweeps, [&](int sweep) {
      if (spectra_.is_usable(sweep, pixel_)) measure(sweep);
    });
    Team::sync();
    Team::each(cells_, [&](int cell) {
      usual_[cell] =
          median_over(all_sweeps, [&](int sweep) { return deviations_[sweep].rest[cell]; });
    });
    Team::sync();
    Team::each(spectra_.sweeps, [&](int sweep) {
      work_.votes[spectra_.number(sweep, pixel_)] =
          spectra_.is_usable(sweep, pixel_) && is_odd(deviations_[sweep]);
    });
  }

 private:
  static constexpr int most_cells = 16;
  static constexpr int least_cell_bins = 16;
  /// The medians of the even sweeps, of the odd ones, and of all.
  static constexpr int reference_count = 3;
  static constexpr int all_sweeps = 2;
  /// So many sweeps are enough for a median.
  static constexpr int most_in_median = 9;

  /// Of a sweep from the nearer of its references.
  struct Deviation {
    double gain;
    /// The sums of the squares of the sweep and of that reference, and the largest of the latter.
    double power;
    double reference_power;
    double peak;
    /// In each cell, the mean square of what the gain does not explain.
    Sums<most_cells> rest;
  };

  /// The sums over one cell of a sweep, against the median of its parity and that of all.
  struct Cell {
    double power;
    Sums<2> product;
    Sums<2> reference_power;
    Sums<2> peak;
  };

  [[nodiscard]] CENTERBURST_SURVEY_CODE double height(int sweep, int bin) const {
    return magnitude(bin_of(spectra_.row(sweep, pixel_), band_.first + bin));
  }

  template <class Value>
  [[nodiscard]] CENTERBURST_SURVEY_CODE double median_over(int reference,
                                                           const Value& value) const {
    const int step = reference == all_sweeps ? 1 : 2;
    const int start = reference == all_sweeps ? 0 : reference;
    const int count = (spectra_.sweeps - start + step - 1) / step;
    const int taken = lesser(count, most_in_median);
    SortedFew<most_in_median> values;
    for (int i = 0; i < taken; ++i) {
      const int sweep = start + step * static_cast<int>(Index{i} * count / taken);
      if (spectra_.is_usable(sweep, pixel_)) values.add(value(sweep));
    }
    return values.median();
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE Cell sum_cell(int sweep, int cell) const {
    Cell sum{};
    const auto first_of = [&](int number) {
      return static_cast<int>(Index{number} * band_.count / cells_);
    };
    for (int k = first_of(cell); k < first_of(cell + 1); ++k) {
      const double own = height(sweep, k);
      sum.power += own * own;
      unrolled<2>([&](int n) {
        const double reference =
            references_[Index{n == 0 ? sweep % 2 : all_sweeps} * band_.count + k];
        sum.product[n] += own * reference;
        sum.reference_power[n] += reference * reference;
        sum.peak[n] = greater(sum.peak[n], reference * reference);
      });
    }
    return sum;
  }

  CENTERBURST_SURVEY_CODE void measure(int sweep) const {
    const Cell* cells = sums_ + Index{sweep} * cells_;
    const auto distance = [&](int cell, int n, double gain) {
      const Cell& sum = cells[cell];
      return greater(sum.power - 2 * gain * sum.product[n] + gain * gain * sum.reference_power[n],
                     0.0);
    };
    double excess_from_all = 0;
    for (int cell = 0; cell < cells_; ++cell)
      excess_from_all += distance(cell, 1, 1) - distance(cell, 0, 1);
    // The two directions may differ, and a sweep need only be like those of its own.
    const bool may_alternate = !work_.tasks.knows_directions || work_.tasks.directions > 1;
    const int nearer = may_alternate && excess_from_all > 0 ? 0 : 1;

    Deviation found{};
    for (int cell = 0; cell < cells_; ++cell) {
      found.gain += cells[cell].product[nearer];
      found.power += cells[cell].power;
      found.reference_power += cells[cell].reference_power[nearer];
      found.peak = greater(found.peak, cells[cell].peak[nearer]);
    }
    found.gain = found.reference_power > 0 ? found.gain / found.reference_power : 1;
    for (int cell = 0; cell < cells_; ++cell)
      found.rest[cell] = distance(cell, nearer, found.gain) * cells_ / band_.count;
    deviations_[sweep] = found;
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE bool is_odd(const Deviation& own) const {
    constexpr double least_rest_ratio = 10;
    constexpr double least_rest_of_peak = 3e-3;
    constexpr double least_gain_error = 0.02;
    constexpr double usual_gain_errors = 12;
    constexpr double standard_errors = 8;
    // All that three sweeps or fewer can tell. The instrument's own emission can cancel much more
    // of a scene in one direction than in the other.
    constexpr double faintest_of_few = 0.3;

    SortedFew<most_cells> levels;
    for (int cell = 0; cell < cells_; ++cell) levels.add(usual_[cell]);
    const double noise = levels.median();
    if (spectra_.sweeps <= 3) {
      for (int sweep = 0; sweep < spectra_.sweeps; ++sweep) {
        if (spectra_.is_usable(sweep, pixel_) &&
            own.power < square(faintest_of_few) * deviations_[sweep].power)
          return true;
      }
      if (spectra_.sweeps < 3 || !work_.tasks.knows_directions || work_.tasks.directions > 1)
        return false;
    }
    for (int cell = 0; cell < cells_; ++cell) {
      if (own.rest[cell] >
          least_rest_ratio * greater(usual_[cell], noise) + square(least_rest_of_peak) * own.peak)
        return true;
    }
    const double usual_error =
        median_over(all_sweeps, [&](int sweep) { return absolute(deviations_[sweep].gain - 1); });
    const double error = absolute(own.gain - 1);
    return error > least_gain_error && error > usual_gain_errors * usual_error &&
           square(error) * own.reference_power > square(standard_errors) * noise;
  }

  const Work& work_;
  const Spectra& spectra_;
  const Band& band_;
  int pixel_;
  int cells_;
  double* references_;
  /// For each cell, the median of Deviation::rest.
  double* usual_;
  Deviation* deviations_;
  Cell* sums_;
};

/// A sweep is an outlier if it is odd or unusable in over a quarter of the pixels that work.
template <class Team>
CENTERBURST_SURVEY_CODE void count_votes(const Work& work) {
  const Spectra& spectra = work.spectra;
  const double working = add_up<Team>(work.voters(), [&](int voter) {
    const int pixel = work.pixel_of_voter(voter);
    for (int sweep = 0; sweep < spectra.sweeps; ++sweep) {
      if (spectra.is_usable(sweep, pixel)) return Sums<1>{{1}};
    }
    return Sums<1>{};
  })[0];
  Team::each(spectra.sweeps, [&](int sweep) {
    double sound = 0;
    for (int voter = 0; voter < work.voters(); ++voter) {
      const int pixel = work.pixel_of_voter(voter);
      sound += spectra.is_usable(sweep, pixel) && !work.votes[spectra.number(sweep, pixel)] ? 1 : 0;
    }
    work.verdicts[sweep].is_outlier = 4 * sound < 3 * working;
  });
}

/// For one thread. It rejects the outliers, unless that would leave nothing of the array or of a
/// direction that is co-added.
CENTERBURST_SURVEY_CODE void reject_outliers(const Work& work) {
  if (!work.tasks.rejects_outliers) return;
  const int groups = work.tasks.co_adds ? work.tasks.directions : 1;
  for (int group = 0; group < groups; ++group) {
    bool has_sound = false;
    for (int sweep = group; sweep < work.spectra.sweeps; sweep += groups)
      has_sound |= !work.verdicts[sweep].is_outlier;
    for (int sweep = group; sweep < work.spectra.sweeps; sweep += groups)
      work.verdicts[sweep].is_rejected = has_sound && work.verdicts[sweep].is_outlier;
  }
}

}  // namespace centerburst::survey
