#pragma once

// Chooses among slips that could explain the imaginary part of a calibration's quotient.
//
// On a uniform scene, two free slips can explain almost any smooth error of the phase, and a drift
// of the instrument's emission looks much like a small slip. So the whole lags of the plain
// correlation come first, and what assumes more must leave far less.

#include "kernels/survey/imaginary_part.hpp"

namespace centerburst::survey {

/// What a slip can be. An extreme is the lag at which the correlation with the hot view is highest,
/// or for a view colder than the instrument lowest.
enum class SlipKind { none, extreme, whole, free };

/// Whether the instrument is known to hold its phase from view to view.
enum class Phases { unknown, steady };

/// What an explanation assumes.
struct Assumption {
  static constexpr int kinds = 4;
  static constexpr int count = 2 * kinds * kinds;

  /// If the hot view has slipped, which moves the other two together, `cold` is of its slip and
  /// `scene` of what the scene adds to that.
  SlipKind scene;
  SlipKind cold;
  bool is_of_hot = false;

  CENTERBURST_SURVEY_CODE static Assumption numbered(int number) {
    return {SlipKind{number % kinds}, SlipKind{number / kinds % kinds}, number >= kinds * kinds};
  }
  [[nodiscard]] CENTERBURST_SURVEY_CODE int number() const {
    return static_cast<int>(scene) + kinds * (static_cast<int>(cold) + (is_of_hot ? kinds : 0));
  }
  [[nodiscard]] CENTERBURST_SURVEY_CODE int count_of(SlipKind kind) const {
    return (scene == kind ? 1 : 0) + (cold == kind ? 1 : 0);
  }
};

struct Explanation {
  Assumption assumption = {};
  Slips slips = {};
  Misfit misfit = {INFINITY, 0, 0};
  /// Above 1 for slips that lie far from where the envelopes put the bursts.
  double surprise = 1;

  /// What it leaves, at most.
  [[nodiscard]] CENTERBURST_SURVEY_CODE double left() const { return with_doubt(misfit.excess); }

  /// What another has to beat. A drift may be the cause of a small misfit.
  [[nodiscard]] CENTERBURST_SURVEY_CODE double to_beat(Phases phases) const {
    constexpr double against_drift = 10;
    return is_poor() || phases == Phases::steady
               ? left()
               : lesser(left(), against_drift * with_doubt(misfit.excess - square(misfit.mean)));
  }

  /// Aligned sweeps of a field spectrometer leave up to 0.09.
  [[nodiscard]] CENTERBURST_SURVEY_CODE bool is_poor() const { return misfit.excess > square(0.1); }
  [[nodiscard]] CENTERBURST_SURVEY_CODE bool is_good() const {
    return misfit.excess < square(0.03);
  }

  /// Whether another is worth looking for.
  [[nodiscard]] CENTERBURST_SURVEY_CODE bool is_open() const {
    // 0.015 K between views that are 50 K apart.
    constexpr double least_rms = 3e-4;
    constexpr double standard_errors = 5;
    return misfit.excess > standard_errors * misfit.error + square(least_rms) || surprise > 2;
  }

 private:
  [[nodiscard]] CENTERBURST_SURVEY_CODE double with_doubt(double excess) const {
    constexpr double rounding = 1e-10;
    return surprise * (greater(excess, 0.0) + 2 * misfit.error + rounding);
  }
};

/// The best that was found for each Assumption.
class Explanations {
 public:
  CENTERBURST_SURVEY_CODE Explanation& operator[](int number) { return all_[number]; }

  [[nodiscard]] CENTERBURST_SURVEY_CODE Explanation choose(Phases phases) const {
    Explanation best = all_[0];
    // Each round names how many times less a rival must leave, or infinity.
    hold_round(best, phases, [](const Explanation& rival) {
      const Assumption& own = rival.assumption;
      return own.count_of(SlipKind::whole) + own.count_of(SlipKind::free) > 0
                 ? INFINITY
                 : 1 + own.count_of(SlipKind::extreme) / 4.0;
    });
    // Emission that is out of phase moves the extremes off the slips.
    if (best.is_poor()) {
      hold_round(best, phases, [](const Explanation& rival) {
        return rival.assumption.count_of(SlipKind::free) > 0
                   ? INFINITY
                   : 4.0 * rival.assumption.count_of(SlipKind::whole) + 1;
      });
    }
    // A whole lag that is no extreme was itself picked from many, and has less of a claim.
    const bool was_picked = best.assumption.count_of(SlipKind::whole) > 0;
    const bool is_poor = best.is_poor();
    const bool is_steady = phases == Phases::steady;
    hold_round(best, phases, [&](const Explanation& rival) {
      const int frees = rival.assumption.count_of(SlipKind::free);
      if (frees + rival.assumption.count_of(SlipKind::whole) > 1)
        return (was_picked || is_steady ? 100.0 : 1000.0) * (1 + frees);
      if (was_picked) return 10.0;
      return is_steady || (is_poor && rival.is_good()) ? 30.0 : 300.0;
    });
    // Then the trouble is another, such as views of the wrong direction.
    const bool is_in_vain =
        best.is_poor() && all_[0].misfit.excess < INFINITY && all_[0].surprise < 2;
    return is_in_vain ? all_[0] : best;
  }

  /// Whether it is poor, or another leaves far less, though not enough to be chosen.
  [[nodiscard]] CENTERBURST_SURVEY_CODE bool cast_doubt_on(const Explanation& chosen) const {
    constexpr double doubtful_fall = 30;
    if (chosen.is_poor()) return true;
    for (int number = 0; number < Assumption::count; ++number) {
      if (doubtful_fall * all_[number].left() < chosen.to_beat(Phases::unknown)) return true;
    }
    return false;
  }

 private:
  template <class Fall>
  CENTERBURST_SURVEY_CODE void hold_round(Explanation& best, Phases phases,
                                          const Fall& fall_for) const {
    if (!best.is_open()) return;
    double lowest = best.to_beat(phases);
    for (int number = 1; number < Assumption::count; ++number) {
      const Explanation& rival = all_[number];
      if (const double score = fall_for(rival) * rival.left(); score < lowest)
        lowest = score, best = rival;
    }
  }

  Registers<Explanation, Assumption::count> all_;
};

}  // namespace centerburst::survey
