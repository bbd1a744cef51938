#pragma once

#include <cstdint>
#include <vector>

#include "core/index.hpp"

namespace centerburst {

/// The tables for the least-squares cubic spline through samples at 0, 1, ... Within a piece the
/// spline is a polynomial in u = (i - the piece's first sample) * step.
struct TrendFit {
  static constexpr int terms = 4;

  /// `breaks` are the ends of the pieces, from 0 to the last sample.
  explicit TrendFit(const std::vector<double>& breaks);

  /// What it keeps, and takes while it is made.
  static Index bytes(Index pieces);

  /// The first sample of each piece, and then the number of samples.
  std::vector<std::int32_t> starts;
  /// A power of two.
  float step;
  /// [piece][B-spline][power of u]
  std::vector<double> polynomials;
  /// Of the normal equations' inverse: for each row, `band` entries around the diagonal, moved so
  /// that they lie within the matrix.
  std::vector<double> inverse;
  int band;
  /// No part of a coefficient's sum is more than so many times the largest sample.
  double largest_gain = 0;
};

}  // namespace centerburst
