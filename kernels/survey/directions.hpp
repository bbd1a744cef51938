#pragma once

// Aligns the sweeps of each direction with each other: first with one of them, which serves however
// many have slipped, and then each with the sum of the others, which serves however weak they are.

#include "kernels/survey/shift.hpp"

namespace centerburst::survey {

template <class Team>
CENTERBURST_SURVEY_CODE void add_up_cluster(const Work& work, int sweep, int cluster) {
  const Spectra& spectra = work.spectra;
  const Band& band = work.scan.band;
  Team::each(band.count, [&](int i) {
    const int k = band.first + i;
    Phasor sum{};
    for (int pixel = cluster * Work::cluster_pixels;
         pixel < lesser((cluster + 1) * Work::cluster_pixels, spectra.pixels); ++pixel) {
      if (spectra.is_usable(sweep, pixel)) sum = sum + bin_of(spectra.row(sweep, pixel), k);
    }
    set_bin(work.clusters.row(sweep, cluster), k, times(sum, 1.0 / Work::cluster_pixels));
  });
}

/// The first sweep of the direction that is no outlier, or else its first.
CENTERBURST_SURVEY_CODE int first_sound_sweep(const Work& work, int direction) {
  for (int sweep = direction; sweep < work.spectra.sweeps; sweep += work.tasks.directions) {
    if (!work.verdicts[sweep].is_outlier) return sweep;
  }
  return direction;
}

/// The sum of a direction's sound sweeps as they are shifted so far.
template <class Team>
CENTERBURST_SURVEY_CODE void add_up_template(const Work& work, int direction, int cluster) {
  const Band& band = work.scan.band;
  Team::each(band.count, [&](int i) {
    const int k = band.first + i;
    Phasor sum{};
    for (int sweep = direction; sweep < work.spectra.sweeps; sweep += work.tasks.directions) {
      const SweepVerdict& verdict = work.verdicts[sweep];
      if (!verdict.is_outlier)
        sum = sum + bin_of(work.clusters.row(sweep, cluster), k) *
                        undoing(verdict.shift, band.frequency(k));
    }
    set_bin(work.templates.row(direction, cluster), k, times(sum, 1.0 / work.spectra.sweeps));
  });
}

template <class Team>
CENTERBURST_SURVEY_CODE void match_sweep(const Work& work, int sweep, bool is_first_round,
                                         std::byte* scratch) {
  const int directions = work.tasks.directions;
  const int direction = sweep % directions;
  const int model = first_sound_sweep(work, direction);
  int others = 0;
  for (int other = direction; other < work.spectra.sweeps; other += directions)
    others += other != sweep && !work.verdicts[other].is_outlier ? 1 : 0;
  SweepVerdict& verdict = work.verdicts[sweep];
  // Two sweeps would both move to where the other was.
  if (!is_first_round && others < 2) return;

  const double shift = verdict.shift;
  const double own_share = verdict.is_outlier ? 0 : 1;
  const Shift found = ShiftSearch<Team>(work.scan, false, scratch).find([&](int k) {
    const Phasor turn = times(undoing(shift, work.scan.band.frequency(k)), own_share);
    CrossBin sum{};
    for (int cluster = 0; cluster < work.clusters.pixels; ++cluster) {
      const Phasor own = bin_of(work.clusters.row(sweep, cluster), k);
      const Phasor reference = is_first_round
                                   ? bin_of(work.clusters.row(model, cluster), k)
                                   : times(times(bin_of(work.templates.row(direction, cluster), k),
                                                 work.spectra.sweeps) -
                                               own * turn,
                                           1.0 / others);
      sum = {sum.product + own * conjugate(reference), sum.power + power_of(reference)};
    }
    return sum;
  });
  Team::sync();
  if (!Team::is_leader()) return;
  verdict.shift = static_cast<float>(found.samples);
  work.matches[sweep] = found.match;
}

/// Counts the shifts from the direction's median, so that sweeps in the majority stay as they are.
template <class Team>
CENTERBURST_SURVEY_CODE void centre_shifts(const Work& work, int direction) {
  const int directions = work.tasks.directions;
  const int count = (work.spectra.sweeps - direction + directions - 1) / directions;
  const auto verdict_at = [&](int i) -> SweepVerdict& {
    return work.verdicts[direction + i * directions];
  };
  const auto is_astray = [&](int i) { return work.matches[direction + i * directions].is_astray; };
  const double middle = middle_value<Team>(count, [&](int i) {
    return verdict_at(i).is_outlier || is_astray(i) ? NAN : double{verdict_at(i).shift};
  });
  Team::sync();
  Team::each(count, [&](int i) {
    verdict_at(i).is_astray = is_astray(i);
    set_shift(verdict_at(i), is_astray(i) ? 0 : verdict_at(i).shift - middle,
              work.scan.folding_order);
  });
}

/// For one thread: whether the even sweeps differ from the odd ones by more than their scatter.
CENTERBURST_SURVEY_CODE bool sweeps_alternate(const Work& work, Phasor Match::*feature) {
  constexpr double least_difference = 0.1;
  constexpr double standard_errors = 6;
  Registers<Phasor, 2> means{};
  double variance = 0;
  for (int parity = 0; parity < 2; ++parity) {
    double count = 0;
    double power = 0;
    double noise = 0;
    for (int sweep = parity; sweep < work.spectra.sweeps; sweep += 2) {
      if (work.verdicts[sweep].is_outlier) continue;
      const Match& match = work.matches[sweep];
      ++count;
      means[parity] = means[parity] + match.*feature;
      power += power_of(match.*feature);
      noise += square(match.error);
    }
    if (count == 0) return false;
    means[parity] = times(means[parity], 1 / count);
    const double scatter = (power - count * power_of(means[parity])) / greater(count - 1, 1.0);
    variance += greater(scatter / 2, noise / count) / count;
  }
  const double difference = power_of(means[0] - means[1]);
  return difference > square(standard_errors) * variance &&
         difference > square(least_difference) * greater(power_of(means[0]), power_of(means[1]));
}

/// For one thread.
CENTERBURST_SURVEY_CODE bool sweeps_are_weak(const Work& work) {
  int weak = 0;
  for (int sweep = 0; sweep < work.spectra.sweeps; ++sweep) {
    const Match& match = work.matches[sweep];
    weak +=
        match.error < INFINITY && magnitude(match.as_shifted) < least_peak * match.error ? 1 : 0;
  }
  return 2 * weak > work.spectra.sweeps;
}

/// Does to one pixel's spectra what op::CoAdd does to its interferograms.
template <class Team>
CENTERBURST_SURVEY_CODE void add_up_directions(const Work& work, int pixel) {
  const Spectra& spectra = work.spectra;
  const int directions = work.tasks.directions;
  for (int direction = 0; direction < directions; ++direction) {
    const auto for_each_kept = [&](const auto& visit) {
      for (int sweep = direction; sweep < spectra.sweeps; sweep += directions) {
        if (!work.verdicts[sweep].is_rejected && spectra.is_usable(sweep, pixel)) visit(sweep);
      }
    };
    double count = 0;
    std::uint32_t flags = 0;
    for_each_kept(
        [&](int sweep) { ++count, flags |= spectra.flags[spectra.number(sweep, pixel)]; });
    if (Team::is_leader())
      work.means.flags[work.means.number(direction, pixel)] = count > 0 ? flags : flag::not_finite;
    Team::each(spectra.width, [&](int k) {
      Phasor sum{};
      for_each_kept([&](int sweep) {
        sum = sum + bin_of(spectra.row(sweep, pixel), k) *
                        undoing(work.verdicts[sweep].shift, work.scan.band.frequency(k));
      });
      set_bin(work.means.row(direction, pixel), k, times(sum, 1 / greater(count, 1.0)));
    });
  }
}

}  // namespace centerburst::survey
