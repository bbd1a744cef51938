#include "stages/reference_fits.hpp"

#include <Eigen/Cholesky>
#include <Eigen/SparseCholesky>
#include <algorithm>
#include <memory>
#include <numbers>
#include <numeric>

#include "core/cores.hpp"
#include "core/thread_pool.hpp"

namespace centerburst {
namespace {

using Sparse = Eigen::SparseMatrix<double>;

/// A column for each point, with the weight of each coefficient there. De Boor's algorithm blends
/// the coefficients into the spline's value; run on unit vectors, it gives their weights.
Sparse coefficient_weights(int degree, const std::vector<double>& breaks,
                           const std::vector<double>& points) {
  constexpr int most_terms = 6;
  using Blends = Eigen::Matrix<double, most_terms, most_terms>;
  std::vector<double> knots(degree, breaks.front());
  knots.insert(knots.end(), breaks.begin(), breaks.end());
  knots.insert(knots.end(), degree, breaks.back());
  const Index coefficients = std::ssize(knots) - degree - 1;

  Sparse weights(coefficients, std::ssize(points));
  weights.reserve(std::ssize(points) * (degree + 1));
  Index first = 0;
  for (Index column = 0; column < std::ssize(points); ++column) {
    const double x = points[column];
    while (first + degree + 1 < coefficients && x >= knots[first + degree + 1]) ++first;
    Blends blends = Blends::Identity();
    for (int round = 1; round <= degree; ++round) {
      for (int j = degree; j >= round; --j) {
        const double left = knots[first + j];
        const double share = (x - left) / (knots[first + j + degree + 1 - round] - left);
        blends.col(j) = (1 - share) * blends.col(j - 1) + share * blends.col(j);
      }
    }
    weights.startVec(column);
    for (int j = 0; j <= degree; ++j) weights.insertBack(first + j, column) = blends(j, degree);
  }
  weights.finalize();
  return weights;
}

}  // namespace

ReferenceFit reference_spline(int degree, const std::vector<double>& breaks,
                              const std::vector<double>& from, const std::vector<double>& to) {
  struct Tables {
    Sparse at_values;
    Sparse at_results;
    Eigen::SimplicialLDLT<Sparse, Eigen::Lower, Eigen::NaturalOrdering<int>> normal;
  };
  const auto tables = std::make_shared<Tables>();
  tables->at_values = coefficient_weights(degree, breaks, from);
  tables->at_results = coefficient_weights(degree, breaks, to);
  tables->normal.compute(tables->at_values * tables->at_values.transpose());
  return [tables](const Eigen::ArrayXd& values) -> Eigen::ArrayXd {
    Eigen::VectorXd coefficients = Eigen::VectorXd::Zero(tables->at_values.rows());
    // The normal equations cost digits, which fitting the residual again wins back.
    for (int round = 0; round < 3; ++round) {
      const Eigen::VectorXd residual =
          values.matrix() - tables->at_values.transpose() * coefficients;
      const Eigen::VectorXd right = tables->at_values * residual;
      coefficients += tables->normal.solve(right);
    }
    return tables->at_results.transpose() * coefficients;
  };
}

// In the dual form: y = A' (A A' + damping I)^-1 x.
ReferenceFit reference_sinc_fit(const std::vector<double>& positions, double damping) {
  struct Tables {
    /// A', and Cholesky's factor in the lower triangle.
    Eigen::MatrixXd sincs;
    Eigen::MatrixXd factor;
  };
  const Index count = std::ssize(positions);
  const auto tables = std::make_shared<Tables>(
      Tables{Eigen::MatrixXd(count, count), Eigen::MatrixXd::Zero(count, count)});
  const auto steps = Eigen::ArrayXd::LinSpaced(count, 0, static_cast<double>(count - 1));
  for (Index i = 0; i < count; ++i) {
    const Eigen::ArrayXd angles = std::numbers::pi * (steps - positions[i]);
    tables->sincs.col(i) = (angles == 0).select(1, angles.sin() / angles);
  }
  constexpr Index band = 128;
  const Index bands = ceil_div(count, band);
  ThreadPool(std::min({available_threads(), bands, Index{8}}))
      .for_each(bands, [&](Index /*worker*/, Index number) {
        const Index first = number * band;
        const Index end = std::min(first + band, count);
        tables->factor.block(first, 0, end - first, end).noalias() +=
            tables->sincs.middleCols(first, end - first).transpose() * tables->sincs.leftCols(end);
      });
  tables->factor.diagonal().array() += damping;
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> in_place(tables->factor);
  return [tables, damping](const Eigen::ArrayXd& values) -> Eigen::ArrayXd {
    const double mean = values.mean();
    // Not a vector, in whose solver the path-sensitive analyser reports a fault.
    Eigen::MatrixXd dual = (values - mean).matrix();
    tables->factor.triangularView<Eigen::Lower>().solveInPlace(dual);
    tables->factor.transpose().triangularView<Eigen::Upper>().solveInPlace(dual);
    return (1 + damping) * (tables->sincs * dual.col(0)).array() + mean;
  };
}

std::vector<double> even_points(Index count) {
  std::vector<double> points(count);
  std::iota(points.begin(), points.end(), 0.0);
  return points;
}

}  // namespace centerburst
