#include "kernels/tap_matrix.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <numbers>

#include "core/cores.hpp"
#include "core/thread_pool.hpp"

namespace centerburst {

TapMatrix fit_sincs(const std::vector<double>& positions, double damping) {
  constexpr Index block = 64;
  const Index count = std::ssize(positions);
  const Index blocks = ceil_div(count, block);
  ThreadPool pool(std::min({available_threads(), blocks, Index{8}}));
  const auto for_each_block = [&](const auto& work) {
    pool.for_each(blocks, [&](Index /*worker*/, Index number) {
      work(number * block, std::min(block, count - number * block));
    });
  };
  Eigen::MatrixXd design = Eigen::MatrixXd::NullaryExpr(count, count, [&](Index i, Index j) {
    const double angle = std::numbers::pi * (positions[i] - static_cast<double>(j));
    return angle == 0 ? 1 : std::sin(angle) / angle;
  });
  // Only its lower triangle is filled, and read.
  Eigen::MatrixXd normal = damping * Eigen::MatrixXd::Identity(count, count);
  for_each_block([&](Index first, Index width) {
    normal.block(first, first, count - first, width).noalias() +=
        design.rightCols(count - first).transpose() * design.middleCols(first, width);
  });
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> cholesky(normal);

  // Each block of the design's rows is replaced by the weights of those values.
  for_each_block([&](Index first, Index height) {
    Eigen::MatrixXd some = design.middleRows(first, height).transpose();
    cholesky.solveInPlace(some);
    design.middleRows(first, height) = (1 + damping) * some.transpose();
  });
  Eigen::MatrixXd& weights = design;
  // The mean goes around the fit.
  const Eigen::RowVectorXd missing = 1 - weights.colwise().sum().array();
  weights.rowwise() += missing / static_cast<double>(count);

  TapMatrix matrix;
  matrix.taps.reserve(count * ceil_div(count, TapMatrix::block_rows));
  for (Index first = 0; first < count; first += TapMatrix::block_rows) {
    std::vector<TapMatrix::ExactTap> columns(count);
    for (int row = 0; row < std::min<Index>(TapMatrix::block_rows, count - first); ++row) {
      for (Index value = 0; value < count; ++value)
        columns[value][row] = weights(value, first + row);
    }
    matrix.add_block(0, columns);
  }
  return matrix;
}

}  // namespace centerburst
