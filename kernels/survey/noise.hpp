#pragma once

// How noisy each sweep is, and so how much the views or the background add to a mean's noise.

#include "kernels/survey/arithmetic.hpp"

namespace centerburst::survey {

/// The roughness of the spectra's magnitudes in the quieter parts of all wavenumbers, where lines
/// do not add to it. Only its ratio between two arrays is used.
template <class Team>
CENTERBURST_SURVEY_CODE double measure_noise(const Spectra& spectra, int sweep) {
  constexpr int most_parts = 16;
  constexpr int least_bins = 16;
  // Bins so far apart are independent.
  constexpr int lag = 2;
  const int bins = spectra.width - 2 * lag;
  if (bins < 1) return 0;
  const int parts = greater(lesser(bins / least_bins, most_parts), 1);
  const int length = bins / parts;
  SortedFew<most_parts> levels;
  for (int part = 0; part < parts; ++part) {
    const auto sums = add_up<Team>(spectra.pixels * length, [&](int i) {
      const int pixel = i / length;
      if (!spectra.is_usable(sweep, pixel)) return Sums<2>{};
      const float* row = spectra.row(sweep, pixel);
      const auto at = [&](int n) {
        return magnitude(bin_of(row, part * length + i % length + n * lag));
      };
      return Sums<2>{{square(at(0) - 2 * at(1) + at(2)), 1}};
    });
    levels.add(sums[0] / greater(sums[1], 1.0));
  }
  return levels[parts / 4];
}

/// For one thread.
CENTERBURST_SURVEY_CODE void weigh_views_noise(const Work& work) {
  const Views& views = work.views;
  const int sweeps = work.spectra.sweeps;
  double kept = 0;
  double noise = 0;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    if (!work.verdicts[sweep].is_rejected) ++kept, noise += work.verdicts[sweep].noise;
  }
  SweepVerdict& all = work.verdicts[0];
  // Directions differ, but not by chance.
  all.groups = sweeps >= 2 * work.tasks.directions ? work.tasks.directions : 1;
  const auto variance_of = [&](const Spectra& view, double ViewFacts::*own_noise) {
    // A view with a sweep for each of the scene's shows its noise in their scatter.
    if (view.pixels == 0 || view.sweeps >= sweeps || !(noise > 0)) return 0.0F;
    all.groups = greater(all.groups, view.sweeps);
    double variance = 0;
    for (int own = 0; own < view.sweeps; ++own) {
      double served = 0;
      for (int sweep = own; sweep < sweeps; sweep += view.sweeps)
        served += work.verdicts[sweep].is_rejected ? 0 : 1;
      variance += square(served / kept) * (views.facts[own].*own_noise);
    }
    return static_cast<float>(lesser(variance * kept / noise, 1e30));
  };
  all.hot_variance = variance_of(views.hot, &ViewFacts::hot_noise);
  all.cold_variance = variance_of(views.cold, &ViewFacts::cold_noise);
}

}  // namespace centerburst::survey
