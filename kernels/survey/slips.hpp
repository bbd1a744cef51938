#pragma once

// Finds the slips of a sweep and of its cold view that make the calibration's quotient real. It
// searches around the envelopes, along lines on which one of the two is a whole number.

#include "kernels/survey/envelope.hpp"
#include "kernels/survey/explanations.hpp"
#include "kernels/survey/steps.hpp"

namespace centerburst::survey {

template <class Team>
class SlipSearch {
 public:
  static Index scratch_bytes(const Spectra& spectra) {
    return greater(ImaginaryPart<Team>::scratch_bytes(spectra),
                   EnvelopeSearch<Team>::scratch_bytes(spectra));
  }

  CENTERBURST_SURVEY_CODE SlipSearch(const Work& work, int sweep, std::byte* scratch)
      : views_(work.views),
        shift_(work.tasks.co_adds ? 0 : work.verdicts[sweep].shift),
        facts_(work.views.facts[sweep % work.views.fact_count]),
        envelope_(work.scan, work.views, work.transformed(), sweep, scratch),
        part_(work.views, work.transformed(), sweep, scratch) {}

  /// Of both, unless `cold_slip` is a number.
  CENTERBURST_SURVEY_CODE SlipFit find(double cold_slip, Phases phases) {
    if (views_.cells == 0) return {};
    if (facts_.is_out_of_reach) return {.is_out_of_reach = true};
    is_cold_given_ = cold_slip == cold_slip;
    simplest_ = {0, is_cold_given_ ? cold_slip : 0};
    part_.centre_on(simplest_);
    try_shifts();
    const SlipFit unmoved{
        .has_light = true, .slip = simplest_.scene, .cold_slip = simplest_.cold, .is_exact = true};
    const SceneSignal signal = part_.scene_signal();
    if (!signal.exists) return {};
    lags_ = {simplest_.scene, is_cold_given_ ? cold_slip : facts_.cold_lag};
    scene_weakness_ = signal.weakness;
    const bool may_be_aligned = !explain({}, simplest_).is_open();
    // The cells hide a large slip.
    if (may_be_aligned && signal.coherence > 0.5) return unmoved;
    const auto peak = envelope_.find(part_.left_out());
    if (peak.is_out_of_reach) return {.is_out_of_reach = true};
    lags_.scene = peak.lag;
    if (may_be_aligned && is_within_reach(simplest_)) return unmoved;
    return search(phases);
  }

 private:
  using Finalists = Registers<Candidate, Assumption::count>;
  static constexpr int most_rounds = 10;
  /// So many threads share a line.
  static constexpr int line_parts = std::is_same_v<Team, Alone> ? 1 : 16;
  static constexpr double least_step = 1e-5;

  /// A line through the plane of the two slips.
  struct Line {
    Slips middle;
    Slips direction;

    [[nodiscard]] CENTERBURST_SURVEY_CODE Slips at(double t) const {
      return {middle.scene + t * direction.scene, middle.cold + t * direction.cold};
    }

    /// How far along it the valley's floor lies behind, by Gauss and Newton. Infinite if it has
    /// none.
    [[nodiscard]] CENTERBURST_SURVEY_CODE double way_up(const Valley& v) const {
      const double curve = direction.scene * v.scene_curve + direction.cold * v.cold_curve +
                           2 * direction.scene * direction.cold * v.mixed_curve;
      return curve > 0 ? (direction.scene * v.slope.scene + direction.cold * v.slope.cold) / curve
                       : INFINITY;
    }
  };

  /// What the sweeps of each view say of each other is the simplest answer, unless it fits worse.
  CENTERBURST_SURVEY_CODE void try_shifts() {
    Slips shifts{shift_ - facts_.hot_shift,
                 is_cold_given_ ? simplest_.cold : facts_.cold_shift - facts_.hot_shift};
    if (shifts.scene == simplest_.scene && shifts.cold == simplest_.cold) return;
    const Misfit without = part_.misfit(simplest_);
    part_.centre_on(shifts);
    // Any error of a sweep's phase can look like a part of a sample.
    const Slips whole{rint(shifts.scene), is_cold_given_ ? shifts.cold : rint(shifts.cold)};
    if ((whole.scene != shifts.scene || whole.cold != shifts.cold) &&
        Explanation{.misfit = part_.misfit(shifts)}.is_open()) {
      shifts = whole;
      part_.centre_on(shifts);
    }
    if (part_.misfit(shifts).excess < without.excess + 3 * without.error)
      simplest_ = shifts;
    else
      part_.centre_on(simplest_);
  }

  CENTERBURST_SURVEY_CODE SlipFit search(Phases phases) {
    part_.centre_on(lags_);
    part_.pool();
    find_extremes();
    Explanations found;
    Explanation best;
    // The likely comes first and may be all: the extremes, then the scene's lines through the cold
    // view's, then the plane.
    const int wholes = 2 * views_.reach + 1;
    const auto steps = static_cast<int>(views_.reach / views_.fine_step);
    const int colds = is_cold_given_ ? 1 : 3;
    const auto extreme = [&](int n, bool of_cold) {
      return n > 0     ? extremes_[n - 1 + (of_cold ? 2 : 0)]
             : of_cold ? simplest_.cold
                       : simplest_.scene;
    };
    for (int pass = 0; pass < (is_cold_given_ ? 2 : 3) && best.is_open(); ++pass) {
      Finalists own;
      const int lines = pass < 2 ? colds : 3 * wholes + 2 * steps + 1;
      Team::each(pass == 0 ? 3 * colds : lines * line_parts, [&](int job) {
        if (pass == 0) {
          const Slips pair{extreme(job % 3, false), extreme(job / 3, true)};
          return offer(pair, {kind_of(pair.scene, false), kind_of(pair.cold, true)}, own);
        }
        const int line = job % lines;
        const int part = job / lines;
        const double offset = line % wholes - views_.reach;
        if (pass == 1) return follow_scene(extreme(line, true), part, own);
        if (line < wholes) return follow_scene(lags_.cold + offset, part, own);
        if (line < 2 * wholes) return follow_cold(lags_.scene + offset, part, own);
        if (line == 2 * wholes) follow_cold(simplest_.scene, part, own);
        if (line < 3 * wholes) return follow_hot(lags_.scene - lags_.cold + offset, part, own);
        follow_both(lags_.cold + (line - 3 * wholes - steps) * views_.fine_step, part, own);
      });
      for (int number = 0; number < Assumption::count; ++number) {
        if (const Candidate best_there = best_in_team<Team>(own[number]);
            best_there.cost < INFINITY)
          found[number] =
              explain(Assumption::numbered(number), {best_there.first, best_there.second});
      }
      best = found.choose(phases);
    }
    const bool is_doubtful = found.cast_doubt_on(best);
    if (best.assumption.count_of(SlipKind::free) > 0) best = polished(best);
    if (greater(absolute(best.slips.scene), absolute(best.slips.cold)) > largest_slip + 1)
      return {.is_out_of_reach = true};
    return {true,
            false,
            best.slips.scene,
            best.slips.cold,
            sqrt(greater(best.misfit.excess - 3 * best.misfit.error, 0.0)),
            is_doubtful,
            !best.is_open()};
  }

  /// The cells are exact only at their origin.
  CENTERBURST_SURVEY_CODE Explanation polished(const Explanation& rough) {
    part_.centre_on(rough.slips);
    part_.pool();
    const Assumption& own = rough.assumption;
    const Slips direction{own.scene == SlipKind::free || own.is_of_hot ? 1.0 : 0.0,
                          own.cold == SlipKind::free ? 1.0 : 0.0};
    const Slips exact =
        own.count_of(SlipKind::free) == 2 ? slide(rough.slips) : slide({rough.slips, direction}, 0);
    const Explanation whole =
        explain(own, {rint(exact.scene), is_cold_given_ ? exact.cold : rint(exact.cold)});
    return whole.is_open() ? explain(own, exact) : whole;
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE Explanation explain(Assumption assumption,
                                                            Slips slips) const {
    return {assumption, slips, part_.misfit(slips), surprise_of(slips)};
  }

  /// The instrument's emission moves an envelope, the further the more of the signal it cancels.
  [[nodiscard]] CENTERBURST_SURVEY_CODE double surprise_of(Slips slips) const {
    const auto of = [&](double distance, double weakness) {
      constexpr double highest = 300;
      const double excess =
          greater(absolute(distance) - 0.5, 0.0) / (0.7 * (1 + weakness) * views_.radian);
      return lesser(1 + square(excess * excess * excess), highest);
    };
    return of(slips.scene - lags_.scene, scene_weakness_) *
           of(slips.cold - lags_.cold, facts_.cold_weakness);
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE bool is_within_reach(Slips slips) const {
    return greater(absolute(slips.scene - lags_.scene), absolute(slips.cold - lags_.cold)) <=
           views_.reach + 0.5;
  }

  CENTERBURST_SURVEY_CODE void find_extremes() {
    for (int n = 0; n < 4; ++n) {
      const bool of_cold = n >= 2;
      extremes_[n] =
          best_of<Team>(2 * views_.reach + 1, [&](int i) {
            const double lag = (of_cold ? lags_.cold : lags_.scene) + i - views_.reach;
            return Candidate{(n % 2 == 0 ? -1 : 1) * part_.correlation(lag, of_cold), lag};
          }).first;
    }
  }

  /// Of a slip that is not free.
  [[nodiscard]] CENTERBURST_SURVEY_CODE SlipKind kind_of(double slip, bool of_cold) const {
    if (slip == (of_cold ? simplest_.cold : simplest_.scene)) return SlipKind::none;
    const int first = of_cold ? 2 : 0;
    return slip == extremes_[first] || slip == extremes_[first + 1] ? SlipKind::extreme
                                                                    : SlipKind::whole;
  }

  CENTERBURST_SURVEY_CODE void offer(Slips slips, Assumption assumption, Finalists& own) const {
    if (!is_within_reach(slips)) return;
    Candidate& best = own[assumption.number()];
    best = Candidate::better(best, {part_.template valley<false>(slips).cost * surprise_of(slips),
                                    slips.scene, slips.cold});
  }

  CENTERBURST_SURVEY_CODE void follow_scene(double cold, int part, Finalists& own) const {
    if (!is_within_reach({lags_.scene, cold})) return;
    if (part == 0) offer({simplest_.scene, cold}, {SlipKind::none, kind_of(cold, true)}, own);
    for (int offset = part - views_.reach; offset <= views_.reach; offset += line_parts) {
      const double scene = lags_.scene + offset;
      offer({scene, cold}, {kind_of(scene, false), kind_of(cold, true)}, own);
      if (scene == cold && !is_cold_given_)
        offer({scene, cold}, {SlipKind::none, SlipKind::whole, true}, own);
    }
    descend({{lags_.scene, cold}, {1, 0}}, part, [&](Slips low) {
      offer(low, {SlipKind::free, kind_of(cold, true)}, own);
    });
  }

  CENTERBURST_SURVEY_CODE void follow_cold(double scene, int part, Finalists& own) const {
    descend({{scene, lags_.cold}, {0, 1}}, part, [&](Slips low) {
      offer(low, {kind_of(scene, false), SlipKind::free}, own);
    });
  }

  CENTERBURST_SURVEY_CODE void follow_hot(double between, int part, Finalists& own) const {
    const Assumption assumption{between == 0 ? SlipKind::none : SlipKind::whole, SlipKind::free,
                                true};
    descend({{lags_.cold + between, lags_.cold}, {1, 1}}, part,
            [&](Slips low) { offer(low, assumption, own); });
  }

  CENTERBURST_SURVEY_CODE void follow_both(double cold, int part, Finalists& own) const {
    descend({{lags_.scene, cold}, {1, 0}}, part, [&](Slips low) {
      offer(slide(low), {SlipKind::free, SlipKind::free}, own);
    });
  }

  /// Calls `reached` with the low points of a line. Two of them can lie within one step.
  template <class Reached>
  CENTERBURST_SURVEY_CODE void descend(const Line& line, int part, const Reached& reached) const {
    constexpr double hopeless = 1000;
    const double step = views_.fine_step;
    const auto steps = static_cast<int>(views_.reach / step);
    const auto valley_at = [&](int i) {
      return i < -steps || i > steps ? Valley{.cost = INFINITY}
                                     : part_.template valley<true>(line.at(i * step));
    };
    const auto first_of = [&](int number) { return number * (2 * steps + 1) / line_parts - steps; };
    if (first_of(part) == first_of(part + 1)) return;
    double earlier = valley_at(first_of(part) - 1).cost;
    Valley present = valley_at(first_of(part));
    for (int i = first_of(part); i < first_of(part + 1); ++i) {
      const Valley later = valley_at(i + 1);
      if (surprise_of(line.at(i * step)) < hopeless) {
        const bool is_dip = present.cost <= earlier && present.cost <= later.cost;
        for (int side = -1; is_dip && side <= 1; side += 2)
          reached(slide(line, (i + side / 2.0) * step));
        if (!is_dip && absolute(line.way_up(present)) < step) reached(slide(line, i * step));
      }
      earlier = present.cost;
      present = later;
    }
  }

  /// To the floor of the valley, from `t`.
  [[nodiscard]] CENTERBURST_SURVEY_CODE Slips slide(const Line& line, double t) const {
    const double longest = views_.fine_step / 2;
    for (int round = 0; round < most_rounds; ++round) {
      const double step = line.way_up(part_.template valley<true>(line.at(t)));
      if (step == INFINITY) break;
      t -= lesser(greater(step, -longest), longest);
      if (absolute(step) < least_step) break;
    }
    return line.at(t);
  }

  /// The same in the plane.
  [[nodiscard]] CENTERBURST_SURVEY_CODE Slips slide(Slips slips) const {
    for (int round = 0; round < most_rounds; ++round) {
      const Valley v = part_.template valley<true>(slips);
      const double determinant = v.scene_curve * v.cold_curve - square(v.mixed_curve);
      if (!(determinant > 0)) break;
      const Slips step{
          (v.slope.scene * v.cold_curve - v.slope.cold * v.mixed_curve) / determinant,
          (v.slope.cold * v.scene_curve - v.slope.scene * v.mixed_curve) / determinant};
      const double length = greater(absolute(step.scene), absolute(step.cold));
      const double share = lesser(views_.fine_step / 2 / length, 1.0);
      slips = {slips.scene - share * step.scene, slips.cold - share * step.cold};
      if (length < least_step) break;
    }
    return slips;
  }

  const Views& views_;
  /// Against the other sweeps.
  double shift_;
  const ViewFacts& facts_;
  /// They take turns with the scratch memory.
  EnvelopeSearch<Team> envelope_;
  ImaginaryPart<Team> part_;
  bool is_cold_given_ = false;
  Slips simplest_ = {};
  /// Where the envelopes put the bursts.
  Slips lags_ = {};
  double scene_weakness_ = 1;
  /// Of the scene, and then of the cold view.
  Sums<4> extremes_ = {};
};

/// What the other sweeps say: if most are exact, the instrument holds its phase.
CENTERBURST_SURVEY_CODE Phases phases_beside(const Work& work, int sweep) {
  int exact = 0;
  int inexact = 0;
  for (int other = 0; other < work.transformed().sweeps; ++other) {
    if (other != sweep && work.proposals[other].has_light)
      ++(work.proposals[other].is_exact ? exact : inexact);
  }
  return exact > 0 && exact >= inexact ? Phases::steady : Phases::unknown;
}

template <class Team>
CENTERBURST_SURVEY_CODE void propose_slips(const Work& work, int sweep, std::byte* scratch) {
  const SlipFit fit = SlipSearch<Team>(work, sweep, scratch).find(NAN, Phases::unknown);
  if (Team::is_leader()) work.proposals[sweep] = fit;
}

template <class Team>
CENTERBURST_SURVEY_CODE void reconsider_slips(const Work& work, int sweep, std::byte* scratch) {
  SlipFit fit = work.proposals[sweep];
  if (fit.has_light && !fit.is_exact && phases_beside(work, sweep) == Phases::steady)
    fit = SlipSearch<Team>(work, sweep, scratch).find(NAN, Phases::steady);
  if (Team::is_leader()) work.fits[sweep] = fit;
}

/// The cold view's slip is the median of what the sweeps that it serves have found.
template <class Team>
CENTERBURST_SURVEY_CODE void settle_slips(const Work& work, int sweep, std::byte* scratch) {
  const int period = work.views.fact_count;
  const int first = sweep % period;
  const double cold_slip =
      middle_value<Team>((work.transformed().sweeps - first + period - 1) / period, [&](int i) {
        const int other = first + i * period;
        const bool counts =
            work.fits[other].has_light && (work.tasks.co_adds || !work.verdicts[other].is_outlier);
        return counts ? work.fits[other].cold_slip : NAN;
      });
  SlipFit fit = work.fits[sweep];
  if (!fit.has_light) fit.cold_slip = cold_slip;
  if (fit.cold_slip != cold_slip)
    fit = SlipSearch<Team>(work, sweep, scratch).find(cold_slip, phases_beside(work, sweep));
  if (!Team::is_leader()) return;
  SweepVerdict& verdict = work.verdicts[sweep];
  verdict.slip = static_cast<float>(fit.slip);
  verdict.cold_slip = static_cast<float>(fit.cold_slip);
  verdict.misfit = static_cast<float>(fit.misfit);
  verdict.is_out_of_reach = fit.is_out_of_reach;
  verdict.is_doubtful = fit.is_doubtful;
}

}  // namespace centerburst::survey
