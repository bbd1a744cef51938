#include "kernels/linear_map.hpp"

#include <algorithm>

namespace centerburst {
namespace {

/// The B-splines at each of `points`, by the recurrence of Cox and de Boor.
BandedMatrix spline_basis(int degree, const std::vector<double>& breaks,
                          const std::vector<double>& points) {
  const Index pieces = std::ssize(breaks) - 1;
  const auto knot = [&](Index number) { return breaks[std::clamp<Index>(number, 0, pieces)]; };
  BandedMatrix basis{.taps = degree + 1};
  basis.weights.resize(points.size() * basis.taps);
  double* values = basis.weights.data();
  for (const double point : points) {
    const Index piece =
        std::upper_bound(breaks.begin() + 1, breaks.end() - 1, point) - breaks.begin() - 1;
    basis.first.push_back(static_cast<std::int32_t>(piece));
    values[0] = 1;
    for (int order = 1; order <= degree; ++order) {
      double carried = 0;
      for (int j = 0; j < order; ++j) {
        const double left = knot(piece + 1 + j - order);
        const double right = knot(piece + 1 + j);
        const double share = values[j] / (right - left);
        values[j] = carried + (right - point) * share;
        carried = (point - left) * share;
      }
      values[order] = carried;
    }
    values += basis.taps;
  }
  return basis;
}

template <class Visit>
void for_each_entry(const BandedMatrix& matrix, const Visit& visit) {
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (Index tap = 0; tap < matrix.taps; ++tap) {
      const double weight = matrix.weights[row * matrix.taps + tap];
      if (weight != 0) visit(row, matrix.first[row] + tap, weight);
    }
  }
}

BandedMatrix transposed(const BandedMatrix& matrix, Index columns) {
  BandedMatrix result{.first = std::vector(columns, static_cast<std::int32_t>(matrix.rows()))};
  for_each_entry(matrix, [&](Index row, Index column, double /*weight*/) {
    result.first[column] = std::min(result.first[column], static_cast<std::int32_t>(row));
    result.taps = std::max(result.taps, row - result.first[column] + 1);
  });
  for (std::int32_t& first : result.first)
    first = std::min(first, static_cast<std::int32_t>(matrix.rows() - result.taps));
  result.weights.resize(columns * result.taps);
  for_each_entry(matrix, [&](Index row, Index column, double weight) {
    result.weights[column * result.taps + row - result.first[column]] = weight;
  });
  return result;
}

}  // namespace

LinearMap fit_spline(int degree, const std::vector<double>& breaks, const std::vector<double>& from,
                     const std::vector<double>& to) {
  LinearMap map;
  const Index coefficients = std::ssize(breaks) - 1 + degree;
  const BandedMatrix at_values = spline_basis(degree, breaks, from);
  map.after = spline_basis(degree, breaks, to);
  map.factors.entries.resize(coefficients * BandedSystem::width);
  if (coefficients == at_values.rows()) {
    for_each_entry(at_values, [&](Index row, Index column, double weight) {
      map.factors.at(row, column) = weight;
    });
  } else {
    map.before = transposed(at_values, coefficients);
    for_each_entry(at_values, [&](Index row, Index column, double weight) {
      for (Index tap = 0; tap <= degree; ++tap)
        map.factors.at(column, at_values.first[row] + tap) +=
            weight * at_values.weights[row * at_values.taps + tap];
    });
  }
  map.factors.factorise();
  return map;
}

}  // namespace centerburst
