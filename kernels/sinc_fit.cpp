#include "kernels/linear_map.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <numbers>

#include "core/cores.hpp"
#include "core/thread_pool.hpp"

namespace centerburst {

LinearMap fit_sincs(const std::vector<double>& positions, double damping) {
  constexpr Index block = 64;
  const Index count = std::ssize(positions);
  const Index blocks = ceil_div(count, block);
  ThreadPool pool(std::min({available_threads(), blocks, Index{8}}));
  const auto for_each_block = [&](const auto& work) {
    pool.for_each(blocks, [&](Index /*worker*/, Index number) {
      work(number * block, std::min(block, count - number * block));
    });
  };
  const Eigen::MatrixXd design = Eigen::MatrixXd::NullaryExpr(count, count, [&](Index i, Index j) {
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

  LinearMap map{
      .after = {count, std::vector<std::int32_t>(count), std::vector<double>(count * count)}};
  // Stored by columns, so this is the transpose of the map.
  Eigen::Map<Eigen::MatrixXd> weights(map.after.weights.data(), count, count);
  for_each_block([&](Index first, Index height) {
    Eigen::MatrixXd some = design.middleRows(first, height).transpose();
    cholesky.solveInPlace(some);
    weights.middleRows(first, height) = (1 + damping) * some.transpose();
  });
  // The mean goes around the fit.
  const Eigen::RowVectorXd missing = 1 - weights.colwise().sum().array();
  weights.rowwise() += missing / static_cast<double>(count);
  return map;
}

}  // namespace centerburst
