#pragma once

// The survey computes in float64, which spares it any scaling. Its work is small.

#include <cmath>

#include "kernels/survey/work.hpp"

namespace centerburst::survey {

inline constexpr double full_turn = 6.283185307179586;

CENTERBURST_SURVEY_CODE double square(double x) { return x * x; }
CENTERBURST_SURVEY_CODE double power_of(Phasor z) { return z.re * z.re + z.im * z.im; }
CENTERBURST_SURVEY_CODE double magnitude(Phasor z) { return sqrt(power_of(z)); }
CENTERBURST_SURVEY_CODE Phasor times(Phasor z, double factor) {
  return {z.re * factor, z.im * factor};
}

CENTERBURST_SURVEY_CODE Phasor bin_of(const float* row, int k) {
  return {row[Index{2} * k], row[Index{2} * k + 1]};
}

CENTERBURST_SURVEY_CODE void set_bin(float* row, int k, Phasor value) {
  row[Index{2} * k] = static_cast<float>(value.re);
  row[Index{2} * k + 1] = static_cast<float>(value.im);
}

/// The factor that undoes a delay at a frequency.
CENTERBURST_SURVEY_CODE Phasor undoing(double delay, double frequency) {
  if (delay == 0) return {1, 0};
#ifdef __CUDACC__
  Phasor factor;
  sincospi(2 * delay * frequency, &factor.im, &factor.re);
  return factor;
#else
  return {cos(full_turn * delay * frequency), sin(full_turn * delay * frequency)};
#endif
}

/// That factor at evenly spaced frequencies, one after the other.
class Undoing {
 public:
  CENTERBURST_SURVEY_CODE Undoing(double delay, double first, double step)
      : factor_(undoing(delay, first)), turn_(undoing(delay, step)) {}

  CENTERBURST_SURVEY_CODE Phasor next() {
    const Phasor present = factor_;
    factor_ = factor_ * turn_;
    return present;
  }

 private:
  Phasor factor_;
  Phasor turn_;
};

template <int Count>
using Sums = Registers<double, Count>;

/// The sums of some terms, on every thread.
template <class Team, class Terms>
CENTERBURST_SURVEY_CODE auto add_up(int count, const Terms& terms) {
  using Result = decltype(terms(0));
  const auto plus = [](Result a, const Result& b) {
    unrolled<sizeof(Result) / sizeof(double)>([&](int n) { a[n] += b[n]; });
    return a;
  };
  Result own{};
  Team::each(count, [&](int i) { own = plus(own, terms(i)); });
  // A GPU's team passes four numbers at once.
  if constexpr (sizeof(Result) <= sizeof(Sums<4>)) {
    return Team::reduce(own, plus);
  } else {
    unrolled<sizeof(Result) / sizeof(double)>(
        [&](int n) { own[n] = Team::reduce(own[n], [](double a, double b) { return a + b; }); });
    return own;
  }
}

/// A place in one or two dimensions, with its cost.
struct Candidate {
  double cost = INFINITY;
  double first = 0;
  double second = 0;

  /// The order in which they come makes no difference.
  CENTERBURST_SURVEY_CODE static Candidate better(const Candidate& a, const Candidate& b) {
    const bool is_earlier = b.first < a.first || (b.first == a.first && b.second < a.second);
    return b.cost < a.cost || (b.cost == a.cost && is_earlier) ? b : a;
  }
};

template <class Team>
CENTERBURST_SURVEY_CODE Candidate best_in_team(const Candidate& own) {
  return Team::reduce(
      own, [](const Candidate& a, const Candidate& b) { return Candidate::better(a, b); });
}

template <class Team, class Make>
CENTERBURST_SURVEY_CODE Candidate best_of(int count, const Make& make) {
  Candidate own;
  Team::each(count, [&](int i) { own = Candidate::better(own, make(i)); });
  return best_in_team<Team>(own);
}

/// A few numbers, kept in order.
template <int Capacity>
class SortedFew {
 public:
  CENTERBURST_SURVEY_CODE void add(double value) {
    // Without a branch, which random values would mispredict.
    unrolled<Capacity>([&](int place) {
      const double present = place < count_ ? values_[place] : INFINITY;
      values_[place] = lesser(present, value);
      value = greater(present, value);
    });
    ++count_;
  }

  [[nodiscard]] CENTERBURST_SURVEY_CODE int count() const { return count_; }
  [[nodiscard]] CENTERBURST_SURVEY_CODE double operator[](int place) const {
    return values_[place];
  }
  [[nodiscard]] CENTERBURST_SURVEY_CODE double median() const {
    return count_ > 0 ? (values_[(count_ - 1) / 2] + values_[count_ / 2]) / 2 : 0;
  }

 private:
  Registers<double, Capacity> values_ = {};
  int count_ = 0;
};

/// A median that is one of the values: that with the least sum of distances to the others, and of
/// two such the one nearer to 0. `value(i)` is NaN for one that does not count. Without any it is
/// 0.
template <class Team, class Value>
CENTERBURST_SURVEY_CODE double middle_value(int count, const Value& value) {
  return best_of<Team>(count,
                       [&](int i) {
                         const double own = value(i);
                         if (own != own) return Candidate{};
                         double distance = 1e-6 * absolute(own);
                         for (int j = 0; j < count; ++j) {
                           if (const double other = value(j); other == other)
                             distance += absolute(own - other);
                         }
                         return Candidate{distance, own};
                       })
      .first;
}

}  // namespace centerburst::survey
