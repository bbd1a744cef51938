#include "kernels/trend_fit.hpp"

#include <Eigen/Core>
#include <cmath>

#include "kernels/b_splines.hpp"
#include "kernels/banded_system.hpp"

namespace centerburst {
namespace {

/// The inverse falls by a factor of 0.54 from entry to entry, to 2e-9 at this band's ends.
constexpr Index widest_band = 65;

/// A column for each B-spline, with its coefficients.
Eigen::Matrix4d polynomials_on(const std::vector<double>& breaks, Index piece, double start,
                               double step) {
  const auto splines =
      b_splines<3>(breaks, piece, Eigen::Vector4d(1, 0, 0, 0),
                   [&](const Eigen::Vector4d& p, double knot) -> Eigen::Vector4d {
                     return p * (start - knot) + Eigen::Vector4d(0, p[0], p[1], p[2]) / step;
                   });
  Eigen::Matrix4d columns;
  for (int j = 0; j < TrendFit::terms; ++j) columns.col(j) = splines[j];
  return columns;
}

}  // namespace

TrendFit::TrendFit(const std::vector<double>& breaks)
    : step(std::ldexp(1.0F, -std::ilogb(breaks[1]) - 1)),
      band(static_cast<int>(std::min(std::ssize(breaks) + 2, widest_band))) {
  const Index pieces = std::ssize(breaks) - 1;
  for (Index piece = 0; piece < pieces; ++piece)
    starts.push_back(static_cast<std::int32_t>(std::ceil(breaks[piece])));
  starts.push_back(static_cast<std::int32_t>(std::lround(breaks.back()) + 1));

  const Index unknowns = pieces + terms - 1;
  BandedSystem normal(unknowns);
  // Of each B-spline, over all samples.
  std::vector<double> totals(unknowns);
  polynomials.reserve(pieces * terms * terms);
  for (Index piece = 0; piece < pieces; ++piece) {
    const Eigen::Matrix4d own = polynomials_on(breaks, piece, starts[piece], step);
    polynomials.insert(polynomials.end(), own.data(), own.data() + own.size());
    Eigen::Matrix4d products = Eigen::Matrix4d::Zero();
    for (int i = 0; i < starts[piece + 1] - starts[piece]; ++i) {
      const double u = i * double{step};
      const Eigen::Vector4d values = own.transpose() * Eigen::Vector4d(1, u, u * u, u * u * u);
      products += values * values.transpose();
    }
    for (int row = 0; row < terms; ++row) {
      totals[piece + row] += products.row(row).sum();
      for (int column = 0; column < terms; ++column)
        normal.at(piece + row, piece + column) += products(row, column);
    }
  }
  normal.factorise();

  inverse.reserve(unknowns * band);
  std::vector<Registers<double, 1>> entries;
  for (Index row = 0; row < unknowns; ++row) {
    const Index first = std::clamp<Index>(row - band / 2, 0, unknowns - band);
    entries.assign(std::min(band + widest_band, unknowns - first), {});
    entries[row - first][0] = 1;
    normal.multiply_by_inverse(first, std::span(entries));
    // The diagonal makes up for what is cut off, so that a level comes through exactly.
    double level = 0;
    for (int j = 0; j < band; ++j) level += entries[j][0] * totals[first + j];
    entries[row - first][0] += (1 - level) / totals[row];
    double gain = 0;
    for (int j = 0; j < band; ++j) {
      inverse.push_back(entries[j][0]);
      gain += std::abs(entries[j][0]) * totals[first + j];
    }
    largest_gain = std::max(largest_gain, gain);
  }
}

Index TrendFit::bytes(Index pieces) {
  constexpr Index others = 32;
  return (pieces + terms) * (widest_band + others) * size_of<double>;
}

}  // namespace centerburst
