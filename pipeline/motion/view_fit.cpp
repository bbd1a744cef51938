// Least squares on the images' gradients, as Lucas and Kanade's. Sums are taken over small blocks,
// and a block counts less the worse it fits, so that the edge of a cloud does not steer the result.

#include "pipeline/motion/view_fit.hpp"

#include "pipeline/checks/median.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <array>
#include <cmath>
#include <vector>

namespace centerburst {
namespace {

constexpr Plane block_size{8, 16};
/// After the filters, about this many pixels make one independent sample of the noise.
constexpr double pixels_per_noise_sample = 8;
/// What a frame is expected to turn by at most, in radians.
constexpr double usual_turn = 1.5e-3;
/// In the direction with the least detail, the correlation must be so many standard deviations
/// above chance.
constexpr double least_significance = 6;

/// The sums of the products of six images: the view, its gradient along x and along y, and the same
/// of the frame.
struct BlockSums {
  Eigen::Matrix<double, 6, 6> products;
  double pixels;
  Point middle;

  [[nodiscard]] double misfit(double gain) const {
    return std::max(products(3, 3) - gain * (2 * products(0, 3) - gain * products(0, 0)), 0.0) /
           pixels;
  }
};

BlockSums sum_block(const Image& frame, const Image& view, Plane corner, Plane size, Index up) {
  Eigen::Matrix<float, block_size.rows * block_size.columns, 6> values;
  values.setZero();
  int pixels = 0;
  const Index stride = up * frame.cols();
  for (Index row = 0; row < size.rows; ++row) {
    const float* v = &view(corner.rows + row, corner.columns);
    const float* f = &frame(corner.rows + row, corner.columns);
    for (Index c = 0; c < size.columns; ++c) {
      const std::array all{v[c], (v[c + 1] - v[c - 1]) / 2, (v[c + stride] - v[c - stride]) / 2,
                           f[c], (f[c + 1] - f[c - 1]) / 2, (f[c + stride] - f[c - stride]) / 2};
      const bool is_known = !std::isnan(all[0] + all[1] + all[2] + all[3] + all[4] + all[5]);
      for (Index i = 0; i < 6; ++i) values(row * block_size.columns + c, i) = is_known ? all[i] : 0;
      pixels += is_known ? 1 : 0;
    }
  }
  BlockSums sums{{},
                 static_cast<double>(pixels),
                 Point(static_cast<double>(2 * corner.columns + size.columns - frame.cols()),
                       static_cast<double>(2 * corner.rows + size.rows - frame.rows())) /
                     2.0};
  for (Index i = 0; i < 6; ++i) {
    for (Index j = 0; j <= i; ++j)
      sums.products(i, j) = sums.products(j, i) = values.col(i).dot(values.col(j));
  }
  return sums;
}

/// Leaves out those without any pixel that both images have.
std::vector<BlockSums> sum_blocks(const Image& frame, const Image& view, bool moves_rows) {
  const Index up = moves_rows ? 1 : 0;
  std::vector<BlockSums> blocks;
  for (Index top = up; top < frame.rows() - up; top += block_size.rows) {
    for (Index left = 1; left < frame.cols() - 1; left += block_size.columns) {
      const Plane size{std::min(block_size.rows, frame.rows() - up - top),
                       std::min(block_size.columns, frame.cols() - 1 - left)};
      if (BlockSums sums = sum_block(frame, view, {top, left}, size, up); sums.pixels > 0)
        blocks.push_back(sums);
    }
  }
  return blocks;
}

/// One over the variance of each block's misfit, to which that of the median block is added.
std::vector<double> weigh_blocks(const std::vector<BlockSums>& blocks) {
  Eigen::Matrix<double, 6, 6> total = Eigen::Matrix<double, 6, 6>::Zero();
  for (const BlockSums& block : blocks) total += block.products;
  std::vector<double> weights;
  weights.reserve(blocks.size());
  for (const BlockSums& block : blocks) weights.push_back(block.misfit(total(0, 3) / total(0, 0)));
  const double median = median_of(weights);
  // The images' variance is scaled to about 1, and they may be equal.
  for (double& weight : weights) weight = 2 / (weight + median + 1e-3);
  return weights;
}

bool shares_detail(const Eigen::Matrix<double, 6, 6>& products, double pixels, bool moves_rows) {
  const Eigen::Matrix2d shared = (products.block<2, 2>(1, 4) + products.block<2, 2>(4, 1)) / 2;
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix2d> solver;
  solver.computeDirect(shared);
  const Eigen::Vector2d weakest =
      moves_rows ? Eigen::Vector2d(solver.eigenvectors().col(0)) : Eigen::Vector2d::UnitX();
  const auto along = [&](const Eigen::Matrix2d& sums) { return weakest.dot(sums * weakest); };
  const double correlation = along(shared) / std::sqrt(along(products.block<2, 2>(1, 1)) *
                                                       along(products.block<2, 2>(4, 4)));
  return std::atanh(std::min(correlation, 1.0)) * std::sqrt(pixels / pixels_per_noise_sample) >
         least_significance;
}

}  // namespace

ViewFit fit_view(const Image& frame, const Image& view, Freedom freedom, double turned) {
  const bool moves_rows = freedom != Freedom::along_rows;
  const std::vector<BlockSums> blocks = sum_blocks(frame, view, moves_rows);
  if (blocks.empty()) return {};
  const std::vector<double> weights = weigh_blocks(blocks);

  // The unknowns are the shifts along x and y, and the turn.
  Eigen::Matrix<double, 6, 6> total = Eigen::Matrix<double, 6, 6>::Zero();
  Eigen::Matrix3d curvature = Eigen::Matrix3d::Zero();
  Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
  Eigen::Vector3d slope = Eigen::Vector3d::Zero();
  double pixels = 0;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const Eigen::Matrix<double, 6, 6> products = weights[i] * blocks[i].products;
    const Point lever = freedom == Freedom::shift_and_turn ? blocks[i].middle : 0;
    const Eigen::Matrix<double, 3, 2> moves{{1, 0}, {0, 1}, {-lever.imag(), lever.real()}};
    const double gain = products(0, 0) > 0 ? products(0, 3) / products(0, 0) : 0;
    slope += moves * (gain * products.block<2, 1>(1, 0) - products.block<2, 1>(1, 3));
    // Noise in either image adds nothing to the products of one's gradients with the other's.
    curvature += moves * products.block<2, 2>(1, 4) * moves.transpose();
    scatter += moves * products.block<2, 2>(1, 1) * moves.transpose() *
               (weights[i] * blocks[i].misfit(gain) * pixels_per_noise_sample);
    total += products;
    pixels += blocks[i].pixels;
  }
  const double stiffness = pixels_per_noise_sample / (usual_turn * usual_turn);
  curvature(2, 2) += stiffness;
  slope[2] -= stiffness * turned;
  if (!moves_rows) curvature(1, 1) = 1;
  const Eigen::Matrix3d inverse = curvature.inverse();
  const Eigen::Vector3d step = inverse * slope;
  const Eigen::Array3d errors = (inverse * scatter * inverse.transpose()).diagonal().array().sqrt();
  if (!step.allFinite()) return {};
  return {.correction = {{step[0], step[1]}, step[2]},
          .score = total(0, 3) / std::sqrt(total(0, 0) * total(3, 3)),
          .is_conclusive = shares_detail(total, pixels, moves_rows) &&
                           (errors.head<2>() < largest_place_error).all(),
          .angle_error = errors[2],
          .place_error = errors.head<2>().maxCoeff()};
}

bool share_only_stripes(const Image& frame, const Image& view, const Eigen::ArrayXf& weights) {
  const Index columns = frame.cols() - 2;
  using Row = Eigen::Array<float, 1, Eigen::Dynamic>;
  Row xx = Row::Zero(columns);
  Row xy = xx;
  Row yy = xx;
  const Index stride = frame.cols();
  for (Index row = 1; row + 1 < frame.rows(); ++row) {
    for (Index c = 0; c < columns; ++c) {
      const float* f = &frame(row, c + 1);
      const float* v = &view(row, c + 1);
      const std::array all{f[1] - f[-1], f[stride] - f[-stride], v[1] - v[-1],
                           v[stride] - v[-stride]};
      if (std::isnan(all[0] + all[1] + all[2] + all[3])) continue;
      xx[c] += all[0] * all[2];
      xy[c] += (all[0] * all[3] + all[1] * all[2]) / 2;
      yy[c] += all[1] * all[3];
    }
  }
  const auto sum = [&](const Row& sums) {
    return (sums.transpose() * weights.segment(1, columns)).sum();
  };
  // The eigenvalues are (trace - spread) / 2 and (trace + spread) / 2.
  const double trace = sum(xx) + sum(yy);
  const double spread = std::hypot(sum(xx) - sum(yy), 2 * sum(xy));
  return trace - spread <= least_detail_share * (trace + spread);
}

}  // namespace centerburst
