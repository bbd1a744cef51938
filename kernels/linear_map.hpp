#pragma once

// Sparse linear algebra that stages work out once and backends apply to every pixel.

#include <cstdint>
#include <vector>

#include "core/index.hpp"

namespace centerburst {

/// A matrix each of whose rows is 0 outside `taps` neighbouring columns.
struct BandedMatrix {
  Index taps = 0;
  /// For each row, the first of those columns.
  std::vector<std::int32_t> first = {};
  /// [row][tap]
  std::vector<double> weights = {};

  [[nodiscard]] Index rows() const { return std::ssize(first); }
};

/// A square matrix that is 0 beyond `reach` places from its diagonal, to be solved with.
struct BandedSystem {
  static constexpr int reach = 4;
  static constexpr int width = 2 * reach + 1;

  /// [row][column - row + reach]
  std::vector<double> entries = {};

  [[nodiscard]] Index rows() const { return std::ssize(entries) / width; }
  double& at(Index row, Index column) { return entries[row * width + column - row + reach]; }
  /// Replaces the matrix by its factors L and U, with the diagonal of U inverted. It does not
  /// pivot, which suits positive definite and totally positive matrices.
  void factorise();
};

/// y = after solve(before x). Without `factors`, y = after x.
struct LinearMap {
  BandedMatrix before = {};
  BandedSystem factors = {};
  BandedMatrix after = {};
};

/// Fits a spline to values at the points `from`, and evaluates it at the points `to`. With as many
/// coefficients as values it passes through them; with fewer it is their least-squares fit.
/// `breaks` are the ends of the polynomial pieces. They and `from` ascend.
LinearMap fit_spline(int degree, const std::vector<double>& breaks, const std::vector<double>& from,
                     const std::vector<double>& to);

/// From values at any `positions` to samples at 0, 1, ..., by the damped fit of sinc functions that
/// stages/reference_fits.hpp defines.
LinearMap fit_sincs(const std::vector<double>& positions, double damping);

}  // namespace centerburst
