#include "kernels/linear_map.hpp"

#include <algorithm>

namespace centerburst {

void BandedSystem::factorise() {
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

}  // namespace centerburst
