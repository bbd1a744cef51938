#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/index.hpp"
#include "kernels/portable.hpp"

namespace centerburst {

/// A square matrix that is 0 beyond `reach` places from its diagonal, to be solved with.
class BandedSystem {
 public:
  static constexpr int reach = 4;

  explicit BandedSystem(Index rows) : entries_(rows * width) {}

  [[nodiscard]] Index rows() const { return std::ssize(entries_) / width; }
  double& at(Index row, Index column) { return entries_[row * width + column - row + reach]; }
  [[nodiscard]] double at(Index row, Index column) const {
    return entries_[row * width + column - row + reach];
  }

  /// Replaces the matrix by its factors L and U, with the diagonal of U inverted. It does not
  /// pivot, which suits positive definite and totally positive matrices.
  void factorise() {
    for (Index pivot = 0; pivot < rows(); ++pivot) {
      const Index last = std::min(pivot + reach, rows() - 1);
      at(pivot, pivot) = 1 / at(pivot, pivot);
      for (Index row = pivot + 1; row <= last; ++row) {
        at(row, pivot) *= at(pivot, pivot);
        for (Index column = pivot + 1; column <= last; ++column)
          at(row, column) -= at(row, pivot) * at(pivot, column);
      }
    }
  }

  /// Multiplies `Count` row vectors by the inverse, in place. `part` holds their columns from
  /// `first`. They must be 0 outside it, and it must reach as far as the products are not.
  template <int Count>
  void multiply_by_inverse(Index first, std::span<Registers<double, Count>> part) const {
    const Index size = std::ssize(part);
    const auto eliminate = [&](Registers<double, Count>& own, Index i, Index solved) {
      const double factor = at(first + solved, first + i);
      for (int n = 0; n < Count; ++n) own[n] -= factor * part[solved][n];
    };
    for (Index i = 0; i < size; ++i) {
      auto own = part[i];
      for (Index j = std::max<Index>(i - reach, 0); j < i; ++j) eliminate(own, i, j);
      for (int n = 0; n < Count; ++n) part[i][n] = own[n] * at(first + i, first + i);
    }
    for (Index i = size - 2; i >= 0; --i) {
      auto own = part[i];
      for (Index j = std::min(i + reach, size - 1); j > i; --j) eliminate(own, i, j);
      part[i] = own;
    }
  }

 private:
  static constexpr int width = 2 * reach + 1;

  /// [row][column - row + reach]
  std::vector<double> entries_;
};

}  // namespace centerburst
