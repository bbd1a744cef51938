#include "tools/characterize/surface_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "pipeline/checks/median.hpp"

namespace centerburst::characterize {
namespace {

constexpr Index spline_degree = 5;
constexpr double tiny_weight = std::numeric_limits<double>::min();

/// The pairs of splines of two bases that overlap.
std::vector<std::array<Index, 2>> overlaps(const SplineBasis& a, const SplineBasis& b) {
  std::vector<std::array<Index, 2>> pairs;
  for (Index i = 0; i < a.values.cols(); ++i) {
    for (Index j = 0; j < b.values.cols(); ++j) {
      if (a.first[i] < b.end[j] && b.first[j] < a.end[i]) pairs.push_back({i, j});
    }
  }
  return pairs;
}

/// For each of those pairs, the sum of the columns of `x`, weighted by the pair's product.
Eigen::MatrixXd sum_under_overlaps(const Eigen::MatrixXd& x, const SplineBasis& a,
                                   const SplineBasis& b) {
  const auto pairs = overlaps(a, b);
  Eigen::MatrixXd sums(x.rows(), std::ssize(pairs));
  for (Index pair = 0; pair < sums.cols(); ++pair) {
    const auto [i, j] = pairs[pair];
    const Index first = std::max(a.first[i], b.first[j]);
    const Index length = std::min(a.end[i], b.end[j]) - first;
    const Eigen::VectorXd product =
        a.values.col(i).segment(first, length).cwiseProduct(b.values.col(j).segment(first, length));
    sums.col(pair).noalias() = x.middleCols(first, length) * product;
  }
  return sums;
}

/// Every count up to 7, and then steps of a third.
std::vector<Index> counts_up_to(Index most) {
  std::vector<Index> counts;
  for (Index count = 1; count < most; count += count < 7 ? 1 : count / 3) counts.push_back(count);
  counts.push_back(most);
  return counts;
}

std::vector<Index> block_edges(Index length, Index least) {
  const Index blocks = std::max<Index>(length / least, 1);
  std::vector<Index> edges(blocks + 1);
  for (Index i = 0; i <= blocks; ++i) edges[i] = i * length / blocks;
  return edges;
}

}  // namespace

SplineBasis::SplineBasis(Index points, Index count)
    : values(Eigen::MatrixXd::Zero(points, count)), first(count, points), end(count, 0) {
  const Index degree = count == points ? 0 : std::min(count - 1, spline_degree);
  const Index pieces = count - degree;
  const auto knot = [&](Index i) { return static_cast<double>(std::clamp<Index>(i, 0, pieces)); };
  for (Index point = 0; point < points; ++point) {
    const double x =
        (static_cast<double>(point) + 0.5) * knot(pieces) / static_cast<double>(points);
    const auto piece = static_cast<Index>(x);
    // The Cox-de Boor recursion raises the degree of the splines that cover this piece.
    std::array<double, spline_degree + 1> splines{1};
    for (Index raised = 1; raised <= degree; ++raised) {
      for (Index i = raised - 1; i >= 0; --i) {
        const double left = knot(piece + i + 1 - raised);
        const double rising = splines[i] * (x - left) / (knot(piece + i + 1) - left);
        splines[i + 1] += rising;
        splines[i] -= rising;
      }
    }
    for (Index i = 0; i <= degree; ++i) {
      values(point, piece + i) = splines[i];
      first[piece + i] = std::min(first[piece + i], point);
      end[piece + i] = point + 1;
    }
  }
}

SurfaceFit::SurfaceFit(const std::vector<Term>& terms, const Field& weights) : weights_(weights) {
  constexpr double ridge_share = 1e-11;
  Index size = 0;
  for (const Term& term : terms) {
    parts_.push_back({SplineBasis(weights.rows(), term.detail.rows),
                      SplineBasis(weights.cols(), term.detail.columns), term.factor, size});
    size += term.detail.coefficients();
  }
  Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(size, size);
  ridge_.resize(size);
  for (std::size_t late = 0; late < parts_.size(); ++late) {
    for (std::size_t early = 0; early <= late; ++early)
      add_products(parts_[early], parts_[late], normal);
    const Index start = parts_[late].start;
    const Index count = terms[late].detail.coefficients();
    ridge_.segment(start, count)
        .setConstant(ridge_share * normal.diagonal().segment(start, count).mean() + tiny_weight);
  }
  normal.diagonal() += ridge_;
  cholesky_.compute(normal);
}

void SurfaceFit::add_products(const Part& early, const Part& late, Eigen::MatrixXd& normal) const {
  const Eigen::MatrixXd products = weights_ * *early.factor * *late.factor;
  const Eigen::MatrixXd sums = sum_under_overlaps(
      sum_under_overlaps(products, early.columns, late.columns).transpose(), early.rows, late.rows);
  const auto rows = overlaps(early.rows, late.rows);
  const auto columns = overlaps(early.columns, late.columns);
  for (Index r = 0; r < sums.cols(); ++r) {
    for (Index c = 0; c < sums.rows(); ++c) {
      normal(early.start + columns[c][0] * early.rows.values.cols() + rows[r][0],
             late.start + columns[c][1] * late.rows.values.cols() + rows[r][1]) = sums(c, r);
    }
  }
}

std::vector<Field> SurfaceFit::surfaces_for(const Eigen::VectorXd& sums) const {
  const Eigen::VectorXd solution = cholesky_.solve(sums);
  std::vector<Field> surfaces;
  for (const Part& part : parts_) {
    const Eigen::MatrixXd coefficients = Eigen::MatrixXd::Map(
        &solution[part.start], part.rows.values.cols(), part.columns.values.cols());
    const Eigen::MatrixXd along_rows = coefficients * part.columns.values.transpose();
    surfaces.emplace_back(Eigen::MatrixXd(part.rows.values * along_rows));
  }
  return surfaces;
}

std::vector<Field> SurfaceFit::solve(const Field& values) const {
  Eigen::VectorXd sums(ridge_.size());
  for (const Part& part : parts_) {
    const Eigen::MatrixXd products = weights_ * *part.factor * values;
    const Eigen::MatrixXd along_rows = part.rows.values.transpose() * products;
    const Eigen::MatrixXd own = along_rows * part.columns.values;
    std::copy_n(own.data(), own.size(), &sums[part.start]);
  }
  return surfaces_for(sums);
}

Field SurfaceFit::share_without_data() const {
  // Here the ridge pulls the first surface towards 1, and the data pull it towards 0.
  Eigen::VectorXd pull = ridge_;
  if (parts_.size() > 1) pull.tail(pull.size() - parts_[1].start).setZero();
  return surfaces_for(pull).front().abs();
}

SurfaceChoice choose_surface(const Field& values, const Field& factor, const Field& weights,
                             Detail start, Detail most) {
  // A coefficient that fits noise gains one variance on average.
  constexpr double price_in_variances = 4;
  constexpr Index most_coefficients = 800;
  // Neighbouring pixels share noise, so it is measured on sums over blocks, in the best fit.
  const std::array<BlockGrid, 2> grids = BlockGrid::for_noise(values);
  const Field evidence = weights * factor.square();
  const std::array<Field, 2> block_evidence{grids[0].sums(evidence), grids[1].sums(evidence)};
  std::array<std::optional<double>, 2> variances;
  const auto fitted = [&](Detail detail) {
    return SurfaceFit({{detail, &factor}}, weights).solve(values).front();
  };

  std::vector<SurfaceChoice> trials;

  const auto try_detail = [&](Detail detail) {
    if (detail.coefficients() > std::clamp<Index>(values.size() / 4, 1, most_coefficients)) return;
    const Field residuals = values - factor * fitted(detail);
    trials.push_back({{detail, {}}, (weights * residuals.square()).sum(), 0});
    const Field pulls = weights * factor * residuals;
    for (std::size_t i = 0; i < grids.size(); ++i) {
      const Index blocks = (block_evidence[i] > 0).count();
      const Index used = std::min(detail.rows, grids[i].rows()) * detail.columns;
      if (2 * used > blocks) continue;
      const double variance =
          (grids[i].sums(pulls).square() / block_evidence[i].max(tiny_weight)).sum() /
          static_cast<double>(blocks - used);
      variances[i] = std::min(variances[i].value_or(variance), variance);
    }
  };
  const auto price = [&] {
    return price_in_variances * std::max(variances[0].value_or(0), variances[1].value_or(0));
  };
  const auto best = [&] {
    return std::ranges::min(trials, {}, [&](const auto& trial) { return trial.cost(price()); });
  };
  for (const Index columns : counts_up_to(most.columns))
    try_detail({std::min(start.rows, most.rows), columns});
  const Index best_columns = best().surface.detail.columns;
  for (const Index rows : counts_up_to(most.rows)) try_detail({rows, best_columns});

  SurfaceChoice choice = best();
  choice.surface.values = fitted(choice.surface.detail);
  choice.price = price();
  return choice;
}

BlockGrid::BlockGrid(const Field& frame, Index height, Index width)
    : row_edges_(block_edges(frame.rows(), height)),
      column_edges_(block_edges(frame.cols(), width)) {}

std::array<BlockGrid, 2> BlockGrid::for_noise(const Field& frame) {
  constexpr double wanted_blocks = 300;
  const auto side = static_cast<Index>(
      std::clamp(std::sqrt(static_cast<double>(frame.size()) / wanted_blocks), 3.0, 16.0));
  return {BlockGrid(frame, side, side), BlockGrid(frame, frame.rows(), 2)};
}

Field BlockGrid::sums(const Field& frame) const {
  return Field::NullaryExpr(
      rows(), columns(), [&](Index row, Index column) { return block(frame, row, column).sum(); });
}

Field BlockGrid::medians(const Field& frame) const {
  return Field::NullaryExpr(rows(), columns(), [&](Index row, Index column) {
    return field_quantile(block(frame, row, column), 0.5);
  });
}

Field BlockGrid::spread(const Field& numbers) const {
  Field frame(row_edges_.back(), column_edges_.back());
  for (Index column = 0; column < columns(); ++column) {
    for (Index row = 0; row < rows(); ++row) block(frame, row, column) = numbers(row, column);
  }
  return frame;
}

double field_quantile(const Field& field, double share) {
  return quantile_of({field.data(), field.data() + field.size()}, share);
}

}  // namespace centerburst::characterize
