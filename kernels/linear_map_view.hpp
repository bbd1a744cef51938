#pragma once

#include "kernels/linear_map.hpp"
#include "kernels/team.hpp"
#include "kernels/views.hpp"

namespace centerburst {

/// A BandedMatrix as kernels see it.
struct MatrixView {
  ConstantView<std::int32_t> first;
  ConstantView<double> weights;
  int taps;

  explicit MatrixView(const BandedMatrix& matrix)
      : first(matrix.first), weights(matrix.weights), taps(static_cast<int>(matrix.taps)) {}

  auto views() { return std::tie(first, weights); }

  template <class Team>
  CENTERBURST_TEAM_CODE void multiply(const double* x, double* product) const {
    Team::each(first.size, [&](int row) {
      const double* own = weights.data + Index{row} * taps;
      const double* values = x + first[row];
      product[row] = interleaved_sum<double>(taps, [&](int tap) { return own[tap] * values[tap]; });
    });
    Team::sync();
  }
};

/// A LinearMap as kernels see it.
struct LinearMapView {
  MatrixView before;
  ConstantView<double> factors;
  /// 0 without factors.
  int unknowns;
  MatrixView after;

  explicit LinearMapView(const LinearMap& map)
      : before(map.before),
        factors(map.factors.entries),
        unknowns(static_cast<int>(map.factors.rows())),
        after(map.after) {}

  auto views() { return std::tuple_cat(before.views(), std::tie(factors), after.views()); }

  /// `x`, `between` and `result` are three different rows.
  template <class Team>
  CENTERBURST_TEAM_CODE void apply(const double* x, double* between, double* result) const {
    if (unknowns == 0) return after.multiply<Team>(x, result);
    before.multiply<Team>(x, between);
    if (Team::is_leader()) {
      substitute<1>(between);
      substitute<-1>(between);
    }
    Team::sync();
    after.multiply<Team>(between, result);
  }

 private:
  /// Solves with L going down the rows, or with U going up.
  template <int Direction>
  CENTERBURST_TEAM_CODE void substitute(double* y) const {
    constexpr int reach = BandedSystem::reach;
    // The nearest first.
    Registers<double, reach> solved{};
    for (int n = 0; n < unknowns; ++n) {
      const int row = Direction > 0 ? n : unknowns - 1 - n;
      const double* diagonal = factors.data + Index{row} * BandedSystem::width + reach;
      double value = y[row];
      unrolled<reach>([&](int i) {
        const int distance = reach - i;
        value -= diagonal[Index{-Direction} * distance] * solved[distance - 1];
        if (distance > 1) solved[distance - 1] = solved[distance - 2];
      });
      y[row] = solved[0] = Direction > 0 ? value : value * *diagonal;
    }
  }
};

}  // namespace centerburst
