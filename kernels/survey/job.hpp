#pragma once

#include "kernels/survey/directions.hpp"
#include "kernels/survey/noise.hpp"
#include "kernels/survey/outliers.hpp"
#include "kernels/survey/slips.hpp"
#include "kernels/survey/steps.hpp"

namespace centerburst::survey {

template <class Team>
CENTERBURST_SURVEY_CODE void begin(const Work& work, int sweep) {
  const double noise = work.tasks.measures_noise ? measure_noise<Team>(work.spectra, sweep) : 0;
  if (Team::is_leader()) work.verdicts[sweep] = {.noise = noise};
}

/// A scene's slip is measured against the hot view, which may be the one that has slipped.
CENTERBURST_SURVEY_CODE float slip_of_scene(const SweepVerdict& verdict, const ViewFacts& facts) {
  constexpr float alike = 0.01F;
  const float slip = facts.knows_hot_shift ? verdict.slip + facts.hot_shift
                     : absolute(verdict.slip - verdict.cold_slip) < alike && verdict.cold_slip != 0
                         ? 0
                         : verdict.slip;
  return facts.hot_shift != 0 && absolute(slip) < alike ? 0 : slip;
}

/// For one thread.
CENTERBURST_SURVEY_CODE void conclude(const Work& work) {
  const Tasks& tasks = work.tasks;
  for (int sweep = 0; sweep < work.spectra.sweeps; ++sweep) {
    SweepVerdict& verdict = work.verdicts[sweep];
    const int transformed = sweep % work.transformed().sweeps;
    const ViewFacts facts = work.views.fact_count > 0
                                ? work.views.facts[transformed % work.views.fact_count]
                                : ViewFacts{};
    verdict.whole_slip =
        (tasks.co_adds ? verdict.shift : 0) + slip_of_scene(work.verdicts[transformed], facts);
    if (work.slips != nullptr) work.slips[sweep] = verdict.whole_slip;
    if (tasks.rejects_outliers)
      verdict.is_outlier |=
          tasks.co_adds ? verdict.is_astray : verdict.is_out_of_reach || facts.is_outlier;
  }
  reject_outliers(work);
  if (tasks.co_adds && tasks.finds_shifts) work.verdicts[0].are_too_weak = sweeps_are_weak(work);
  if (tasks.co_adds && tasks.finds_shifts && !tasks.knows_directions) {
    // Fewer sweeps cannot tell a slip from the delay between two directions.
    constexpr int least_sweeps = 6;
    work.verdicts[0].alternates =
        sweeps_alternate(work, &Match::as_shifted) ||
        (work.spectra.sweeps >= least_sweeps && sweeps_alternate(work, &Match::as_measured));
  }
  if (tasks.measures_noise && !tasks.co_adds) weigh_views_noise(work);
}

template <class Team>
CENTERBURST_SURVEY_CODE void do_job(const Work& work, Step step, int job, std::byte* scratch) {
  switch (step) {
    case Step::begin:
      return begin<Team>(work, job);
    case Step::compare:
      return SweepComparison<Team>(work, work.pixel_of_voter(job), scratch).vote();
    case Step::count_votes:
      count_votes<Team>(work);
      Team::sync();
      if (Team::is_leader()) reject_outliers(work);
      return;
    case Step::add_up_cluster:
      return add_up_cluster<Team>(work, job / work.clusters.pixels, job % work.clusters.pixels);
    case Step::match_first:
    case Step::match_others:
      return match_sweep<Team>(work, job, step == Step::match_first, scratch);
    case Step::centre:
      return centre_shifts<Team>(work, job);
    case Step::add_up_template:
      return add_up_template<Team>(work, job / work.clusters.pixels, job % work.clusters.pixels);
    case Step::add_up_directions:
      return add_up_directions<Team>(work, job);
    case Step::propose_slips:
      return propose_slips<Team>(work, job, scratch);
    case Step::reconsider_slips:
      return reconsider_slips<Team>(work, job, scratch);
    case Step::settle_slips:
      return settle_slips<Team>(work, job, scratch);
    case Step::conclude:
      if (Team::is_leader()) conclude(work);
  }
}

}  // namespace centerburst::survey
