#pragma once

// Finds the slips of a sweep and of its cold view that make the calibration's quotient real.
//
// Two free slips can explain almost any phase error, and a drift of the instrument's emission looks
// much like a small slip. So explanations are ranked by how much they assume, and one wins over a
// simpler one only if it leaves that many times less.

#include "kernels/survey/envelope.hpp"
#include "kernels/survey/imaginary_part.hpp"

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
        facts_(work.views.facts[sweep % work.views.fact_count]),
        envelope_(work.scan, work.views, work.transformed(), sweep, scratch),
        part_(work.views, work.transformed(), sweep, scratch) {}

  CENTERBURST_SURVEY_CODE SlipFit find_both() { return find(beyond_chance(facts_.cold_lag)); }

  CENTERBURST_SURVEY_CODE SlipFit find_with(double cold_slip) {
    is_cold_given_ = true;
    return find(cold_slip);
  }

 private:
  /// What a slip can be. An extreme is the lag at which the correlation with the hot view is
  /// highest, or for a view colder than the instrument lowest.
  enum Kind : int { none, extreme, whole, free, kinds };
  /// The ranks are the pairs of those, and then the explanations in which the hot view has slipped.
  static constexpr int hot_whole = kinds * kinds;
  static constexpr int hot_free = hot_whole + 1;
  static constexpr int hot_free_and_whole = hot_whole + 2;
  static constexpr int ranks = hot_whole + 3;
  using Finalists = Registers<Candidate, ranks>;

  struct Explanation {
    Slips slips;
    Misfit misfit;
    double score;
  };

  /// A line through the plane of the two slips.
  struct Line {
    Slips middle;
    Slips direction;

    [[nodiscard]] CENTERBURST_SURVEY_CODE Slips at(double t) const {
      return {middle.scene + t * direction.scene, middle.cold + t * direction.cold};
    }
  };

  CENTERBURST_SURVEY_CODE static double penalty_of(int rank) {
    const Sums<kinds> of_scene{{1, 2, 6, 300}};
    const Sums<kinds> of_cold{{1, 2, 100, 300}};
    constexpr double highest = 30'000;
    if (rank < hot_whole) return lesser(of_scene[rank / kinds] * of_cold[rank % kinds], highest);
    return rank == hot_whole ? of_scene[whole]
                             : of_scene[free] * (rank == hot_free ? 1 : of_scene[whole]);
  }

  CENTERBURST_SURVEY_CODE static bool needs_explaining(const Misfit& misfit) {
    // 0.015 K between views that are 50 K apart.
    constexpr double least_rms = 3e-4;
    constexpr double standard_errors = 5;
    return misfit.excess > standard_errors * misfit.error + square(least_rms);
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE double beyond_chance(int lag) const {
    return 3 * absolute(lag) > views_.reach ? lag : 0;
  }

  CENTERBURST_SURVEY_CODE SlipFit find(double cold_origin) {
    if (views_.cells == 0) return {};
    if (facts_.is_out_of_reach) return {.is_out_of_reach = true};
    origin_ = {0, cold_origin};
    part_.centre_on(origin_);
    const double coherence = part_.coherence();
    if (coherence != coherence) return {};
    if (coherence < 0.5) {
      const auto peak = envelope_.find();
      if (peak.is_out_of_reach) return {.is_out_of_reach = true};
      origin_.scene = beyond_chance(peak.lag);
      part_.centre_on(origin_);
    }

    reach_ = views_.reach;
    Explanation best = explain(true);
    if (best.slips.scene != origin_.scene || best.slips.cold != origin_.cold) {
      // The cells are exact only at their origin.
      origin_ = best.slips;
      part_.centre_on(origin_);
      reach_ = 1;
      best = explain(false);
    }
    if (greater(absolute(best.slips.scene), absolute(best.slips.cold)) > largest_slip + 1)
      return {.is_out_of_reach = true};
    return {true, false, best.slips.scene, best.slips.cold,
            sqrt(greater(best.misfit.excess - 3 * best.misfit.error, 0.0))};
  }

  CENTERBURST_SURVEY_CODE Explanation explain(bool finds_extremes) {
    Explanation best{origin_, {INFINITY, 0}, INFINITY};
    const Slips simplest{0, is_cold_given_ ? origin_.cold : 0};
    if (is_within_reach(simplest)) consider(simplest, 1, best);
    if (!needs_explaining(best.misfit)) return best;
    part_.pool();
    if (finds_extremes) find_extremes();
    // Mostly the scene alone has slipped.
    if (is_within_reach({origin_.scene, simplest.cold}))
      choose(finalists(1, [&](int /*line*/, Finalists& own) { follow_scene(simplest.cold, own); }),
             best);
    if (is_cold_given_ || !needs_explaining(best.misfit)) return best;

    const int wholes = 2 * reach_ + 1;
    const int steps = static_cast<int>(reach_ / views_.fine_step);
    choose(finalists(3 * wholes + 2 * steps + 1,
                     [&](int line, Finalists& own) {
                       const double offset = line % wholes - reach_;
                       if (line < wholes) return follow_scene(rint(origin_.cold) + offset, own);
                       if (line < 2 * wholes) return follow_cold(rint(origin_.scene) + offset, own);
                       if (line < 3 * wholes)
                         return follow_hot(rint(origin_.scene - origin_.cold) + offset, own);
                       follow_both(origin_.cold + (line - 3 * wholes - steps) * views_.fine_step,
                                   own);
                     }),
           best);
    return best;
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE bool is_within_reach(Slips slips) const {
    return absolute(slips.scene - origin_.scene) <= reach_ + 0.5 &&
           absolute(slips.cold - origin_.cold) <= reach_ + 0.5;
  }

  CENTERBURST_SURVEY_CODE void consider(Slips slips, double penalty, Explanation& best) const {
    // An error that would be flagged may be mended by a slip that leaves a real instrument's share.
    constexpr double large_rms = 0.15;
    constexpr double small_rms = 0.03;
    const Misfit misfit = part_.misfit(slips);
    const bool mends_much = penalty <= 2 * penalty_of(free * kinds) &&
                            best.misfit.excess > square(large_rms) &&
                            misfit.excess < square(small_rms);
    constexpr double rounding = 1e-10;
    const double score = penalty * (greater(misfit.excess, 0.0) + 2 * misfit.error + rounding);
    if ((mends_much ? score / 10 : score) < best.score) best = {slips, misfit, score};
  }

  /// In the order of their penalties.
  CENTERBURST_SURVEY_CODE void choose(Finalists finalists, Explanation& best) const {
    while (needs_explaining(best.misfit)) {
      int next = -1;
      for (int rank = 0; rank < ranks; ++rank) {
        if (finalists[rank].cost < INFINITY && (next < 0 || penalty_of(rank) < penalty_of(next)))
          next = rank;
      }
      if (next < 0) return;
      consider({finalists[next].first, finalists[next].second}, penalty_of(next), best);
      finalists[next] = {};
    }
  }

  template <class Follow>
  [[nodiscard]] CENTERBURST_SURVEY_CODE Finalists finalists(int lines, const Follow& follow) const {
    Finalists own;
    Team::each(lines, [&](int line) { follow(line, own); });
    for (int rank = 0; rank < ranks; ++rank) own[rank] = best_in_team<Team>(own[rank]);
    return own;
  }

  CENTERBURST_SURVEY_CODE void find_extremes() {
    for (int n = 0; n < 4; ++n) {
      const bool of_cold = n >= 2;
      extremes_[n] =
          best_of<Team>(2 * reach_ + 1, [&](int i) {
            const double lag = rint(of_cold ? origin_.cold : origin_.scene) + i - reach_;
            return Candidate{(n % 2 == 0 ? -1 : 1) * part_.correlation(lag, of_cold), lag};
          }).first;
    }
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE int kind_of(double slip, bool of_cold) const {
    if (slip == 0 || (of_cold && is_cold_given_)) return none;
    const int first = of_cold ? 2 : 0;
    return slip == extremes_[first] || slip == extremes_[first + 1] ? extreme : whole;
  }

  CENTERBURST_SURVEY_CODE void offer(Slips slips, int rank, Finalists& own) const {
    if (!is_within_reach(slips)) return;
    own[rank] = Candidate::better(
        own[rank], {part_.template valley<false>(slips).cost, slips.scene, slips.cold});
  }

  CENTERBURST_SURVEY_CODE void follow_scene(double cold, Finalists& own) const {
    for (int offset = -reach_; offset <= reach_; ++offset) {
      const double scene = rint(origin_.scene) + offset;
      const int rank = kind_of(scene, false) * kinds + kind_of(cold, true);
      const bool is_hot = scene == cold && penalty_of(rank) > penalty_of(hot_whole);
      offer({scene, cold}, is_hot ? hot_whole : rank, own);
    }
    descend({{origin_.scene, cold}, {1, 0}},
            [&](Slips low) { offer(low, free * kinds + kind_of(cold, true), own); });
  }

  CENTERBURST_SURVEY_CODE void follow_cold(double scene, Finalists& own) const {
    descend({{scene, origin_.cold}, {0, 1}},
            [&](Slips low) { offer(low, kind_of(scene, false) * kinds + free, own); });
  }

  CENTERBURST_SURVEY_CODE void follow_hot(double between, Finalists& own) const {
    descend({{origin_.cold + between, origin_.cold}, {1, 1}},
            [&](Slips low) { offer(low, between == 0 ? hot_free : hot_free_and_whole, own); });
  }

  CENTERBURST_SURVEY_CODE void follow_both(double cold, Finalists& own) const {
    descend({{origin_.scene, cold}, {1, 0}}, [&](Slips low) {
      for (int round = 0; round < most_rounds; ++round) {
        const Valley v = part_.template valley<true>(low);
        const double determinant = v.scene_curve * v.cold_curve - square(v.mixed_curve);
        if (!(determinant > 0)) break;
        const Slips step{
            (v.slope.scene * v.cold_curve - v.slope.cold * v.mixed_curve) / determinant,
            (v.slope.cold * v.scene_curve - v.slope.scene * v.mixed_curve) / determinant};
        const double length = greater(absolute(step.scene), absolute(step.cold));
        const double share = lesser(views_.fine_step / 2 / length, 1.0);
        low = {low.scene - share * step.scene, low.cold - share * step.cold};
        if (length < least_step) break;
      }
      offer(low, free * kinds + free, own);
    });
  }

  static constexpr int most_rounds = 10;
  static constexpr double least_step = 1e-5;

  /// Calls `reached` with the lowest points of a line. Two of them can lie within one step.
  template <class Reached>
  CENTERBURST_SURVEY_CODE void descend(const Line& line, const Reached& reached) const {
    const double step = lesser(views_.fine_step, static_cast<double>(reach_));
    const auto steps = static_cast<int>(reach_ / step);
    Candidate lowest;
    Candidate second;
    double earlier = INFINITY;
    double present = part_.template valley<false>(line.at(-steps * step)).cost;
    for (int i = -steps; i <= steps; ++i) {
      const double later =
          i < steps ? part_.template valley<false>(line.at((i + 1) * step)).cost : INFINITY;
      if (present <= earlier && present <= later) {
        const Candidate dip{present, i * step};
        second = dip.cost < lowest.cost ? lowest : Candidate::better(second, dip);
        lowest = Candidate::better(lowest, dip);
      }
      earlier = present;
      present = later;
    }
    const Sums<3> starts{{lowest.first - step / 2, lowest.first + step / 2, second.first}};
    for (int start = 0; start < (second.cost < INFINITY ? 3 : 2); ++start)
      reached(line.at(slide(line, starts[start], step)));
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE double slide(const Line& line, double t,
                                                     double longest) const {
    const Slips way = line.direction;
    for (int round = 0; round < most_rounds; ++round) {
      const Valley v = part_.template valley<true>(line.at(t));
      const double curve = way.scene * v.scene_curve + way.cold * v.cold_curve +
                           2 * way.scene * way.cold * v.mixed_curve;
      if (!(curve > 0)) break;
      const double step = (way.scene * v.slope.scene + way.cold * v.slope.cold) / curve;
      t -= lesser(greater(step, -longest / 2), longest / 2);
      if (absolute(step) < least_step) break;
    }
    return t;
  }

  const Views& views_;
  const ViewFacts& facts_;
  /// They take turns with the scratch memory.
  EnvelopeSearch<Team> envelope_;
  ImaginaryPart<Team> part_;
  bool is_cold_given_ = false;
  Slips origin_ = {};
  int reach_ = 0;
  /// Of the scene, and then of the cold view.
  Sums<4> extremes_ = {};
};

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
  if (fit.cold_slip != cold_slip) fit = SlipSearch<Team>(work, sweep, scratch).find_with(cold_slip);
  if (!Team::is_leader()) return;
  SweepVerdict& verdict = work.verdicts[sweep];
  verdict.slip = static_cast<float>(fit.slip);
  verdict.cold_slip = static_cast<float>(fit.cold_slip);
  verdict.misfit = static_cast<float>(fit.misfit);
  verdict.is_out_of_reach = fit.is_out_of_reach;
}

}  // namespace centerburst::survey
