#include "stages/reference_fits.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <memory>
#include <numbers>
#include <numeric>

#include "core/cores.hpp"
#include "core/thread_pool.hpp"

namespace centerburst {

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
