#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "core/index.hpp"

namespace centerburst {

/// The B-splines that are not 0 on a piece, by the recurrence of Cox and de Boor. `breaks` are the
/// ends of the pieces, and the first B-spline has the piece's number. `times(value, knot)` gives
/// value (x - knot), for a Value that is a number or a polynomial in x.
template <int Degree, class Value, class Times>
std::array<Value, Degree + 1> b_splines(std::span<const double> breaks, Index piece,
                                        const Value& one, const Times& times) {
  const auto knot = [&](Index number) {
    return breaks[std::clamp<Index>(number, 0, std::ssize(breaks) - 1)];
  };
  std::array<Value, Degree + 1> values;
  values.fill(one);
  for (int order = 1; order <= Degree; ++order) {
    Value carried = one * 0;
    for (int j = 0; j < order; ++j) {
      const double left = knot(piece + 1 + j - order);
      const double right = knot(piece + 1 + j);
      const Value share = values[j] / (right - left);
      values[j] = carried - times(share, right);
      carried = times(share, left);
    }
    values[order] = carried;
  }
  return values;
}

}  // namespace centerburst
