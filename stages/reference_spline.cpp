// The least-squares spline, by the normal equations. Only their factors are kept: the B-splines'
// values would take more memory than those, and are computed again where they are needed.

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "stages/reference_arrays.hpp"
#include "stages/reference_fits.hpp"

namespace centerburst {
namespace {

/// Ascending points, which take no memory if they are 0, 1, 2, ...
class SplinePoints {
 public:
  explicit SplinePoints(const std::vector<double>& points) : size_(std::ssize(points)) {
    Index even = 0;
    while (even < size_ && points[even] == static_cast<double>(even)) ++even;
    if (even < size_) uneven_ = points;
  }

  [[nodiscard]] Index size() const { return size_; }
  double operator[](Index i) const { return uneven_.empty() ? static_cast<double>(i) : uneven_[i]; }

 private:
  Index size_;
  std::vector<double> uneven_;
};

template <int Degree>
class LeastSquaresSpline {
 public:
  LeastSquaresSpline(const std::vector<double>& breaks, const std::vector<double>& from,
                     const std::vector<double>& to)
      : knots_(std::ssize(breaks) + Index{2} * Degree), from_(from), to_(to) {
    knots_.head(Degree) = breaks.front();
    std::ranges::copy(breaks, knots_.begin() + Degree);
    knots_.tail(Degree) = breaks.back();

    band_ = fresh_array<Band>(terms, knots_.size() - terms);
    band_.setZero();
    for_each_point(from_, [&](Index /*point*/, Index first, const Weights& weights) {
      for (int j = 0; j < terms; ++j) {
        for (int i = j; i < terms; ++i) band_(i - j, first + j) += weights[i] * weights[j];
      }
    });
    factorise();
  }

  Eigen::ArrayXd operator()(const Eigen::ArrayXd& values) const {
    const Eigen::VectorXd coefficients = fit(values);
    auto results = fresh_array<Eigen::ArrayXd>(to_.size());
    for_each_point(to_, [&](Index point, Index first, const Weights& weights) {
      results[point] = weights.dot(coefficients.template segment<terms>(first));
    });
    return results;
  }

 private:
  static constexpr int terms = Degree + 1;
  using Weights = Eigen::Matrix<double, terms, 1>;
  /// A symmetric matrix, as each column from the diagonal down.
  using Band = Eigen::Matrix<double, terms, Eigen::Dynamic>;

  [[nodiscard]] Index coefficient_count() const { return band_.cols(); }

  /// De Boor's algorithm blends the coefficients from `first` on into the spline's value at x.
  /// Handing the value's weight of 1 back through those blends gives the weight of each.
  [[nodiscard]] Weights weights_at(double x, Index first) const {
    Weights weights = Weights::Unit(Degree);
#pragma GCC unroll 5
    for (int round = Degree; round >= 1; --round) {
#pragma GCC unroll 5
      for (int j = round; j <= Degree; ++j) {
        const double left = knots_[first + j];
        const double share = (x - left) / (knots_[first + j + terms - round] - left);
        weights[j - 1] += (1 - share) * weights[j];
        weights[j] *= share;
      }
    }
    return weights;
  }

  /// Visits each point with the first coefficient that matters there, and the weights from it on.
  template <class Visit>
  void for_each_point(const SplinePoints& points, const Visit& visit) const {
    Index first = 0;
    for (Index point = 0; point < points.size(); ++point) {
      const double x = points[point];
      while (first + terms < coefficient_count() && x >= knots_[first + terms]) ++first;
      visit(point, first, weights_at(x, first));
    }
  }

  /// How many entries the column has below the diagonal.
  [[nodiscard]] Index below(Index column) const {
    return std::min<Index>(Degree, coefficient_count() - 1 - column);
  }

  /// Into L D L', with D in the place of L's diagonal of ones.
  void factorise() {
    for (Index column = 0; column < coefficient_count(); ++column) {
      for (Index j = 1; j <= below(column); ++j) {
        const double factor = band_(j, column) / band_(0, column);
        for (Index i = j; i <= below(column); ++i)
          band_(i - j, column + j) -= factor * band_(i, column);
        band_(j, column) = factor;
      }
    }
  }

  void solve_in_place(Eigen::VectorXd& x) const {
    for (Index column = 0; column < coefficient_count(); ++column) {
      for (Index i = 1; i <= below(column); ++i) x[column + i] -= band_(i, column) * x[column];
    }
    for (Index column = coefficient_count() - 1; column >= 0; --column) {
      double value = x[column] / band_(0, column);
      for (Index i = below(column); i >= 1; --i) value -= band_(i, column) * x[column + i];
      x[column] = value;
    }
  }

  [[nodiscard]] Eigen::VectorXd fit(const Eigen::ArrayXd& values) const {
    auto coefficients = fresh_array<Eigen::VectorXd>(coefficient_count());
    auto correction = fresh_array<Eigen::VectorXd>(coefficient_count());
    coefficients.setZero();
    // The normal equations cost digits, which fitting the residual again wins back.
    for (int round = 0; round < 3; ++round) {
      correction.setZero();
      for_each_point(from_, [&](Index point, Index first, const Weights& weights) {
        const double residual =
            values[point] - weights.dot(coefficients.template segment<terms>(first));
        for (int j = 0; j < terms; ++j) correction[first + j] += residual * weights[j];
      });
      solve_in_place(correction);
      coefficients += correction;
    }
    return coefficients;
  }

  Eigen::ArrayXd knots_;
  SplinePoints from_;
  SplinePoints to_;
  Band band_;
};

template <int Degree>
ReferenceFit share_spline(const std::vector<double>& breaks, const std::vector<double>& from,
                          const std::vector<double>& to) {
  return [spline = std::make_shared<const LeastSquaresSpline<Degree>>(breaks, from, to)](
             const Eigen::ArrayXd& values) { return (*spline)(values); };
}

}  // namespace

ReferenceFit reference_spline(int degree, const std::vector<double>& breaks,
                              const std::vector<double>& from, const std::vector<double>& to) {
  if (degree == 3) return share_spline<3>(breaks, from, to);
  if (degree == 5) return share_spline<5>(breaks, from, to);
  throw std::logic_error("the reference has only cubic and quintic splines");
}

}  // namespace centerburst
