#pragma once

// The fits of kernels/tap_matrix.hpp and trend_fit.hpp once more, by other methods, so that each
// checks the other.

#include <Eigen/Core>
#include <algorithm>
#include <functional>
#include <vector>

#include "core/index.hpp"

namespace centerburst {

/// Takes a pixel's values to the fitted ones, in float64.
using ReferenceFit = std::function<Eigen::ArrayXd(const Eigen::ArrayXd&)>;

/// The least-squares spline of values at the points `from`, evaluated at the points `to`. `breaks`
/// are the ends of its polynomial pieces. All three ascend, and the degree is 3 or 5.
ReferenceFit reference_spline(int degree, const std::vector<double>& breaks,
                              const std::vector<double>& from, const std::vector<double>& to);

/// What that keeps, and takes no more than while it is made. `uneven_points` counts those of `from`
/// and `to`, leaving out a list that is 0, 1, 2, ...
constexpr Index reference_spline_bytes(int degree, Index breaks, Index uneven_points) {
  return ((degree + 2) * (breaks + Index{2} * degree) + uneven_points) * size_of<double>;
}

/// What a call of it takes, with its result.
constexpr Index reference_spline_call_bytes(int degree, Index breaks, Index results) {
  const Index coefficients = breaks + degree - 1;
  return (coefficients + std::max(coefficients, results)) * size_of<double>;
}

/// The samples y at 0, 1, ... that make |A y - x|^2 + damping |y|^2 least, where the values x lie
/// at any `positions` and A[i][j] = sinc(positions[i] - j). They are then multiplied by
/// 1 + damping, which is what the damping takes from values at even steps. The mean of x goes
/// around the fit, whose errors on a large DC level would drown the fringes.
ReferenceFit reference_sinc_fit(const std::vector<double>& positions, double damping);

/// What that and `fit_sincs` keep together, and take while they are made.
constexpr Index sinc_fit_bytes(Index values) { return 3 * values * values * size_of<double>; }

/// 0, 1, ..., count - 1
std::vector<double> even_points(Index count);

}  // namespace centerburst
