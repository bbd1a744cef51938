#include "kernels/tap_matrix.hpp"

#include <algorithm>
#include <cmath>

namespace centerburst {

void TapMatrix::add_block(Index first_column, std::span<const ExactTap> columns) {
  // Leaving these out costs a few 1e-7 of the fringes, and nothing of a level.
  constexpr double negligible = 1e-6;
  const auto largest = [](const ExactTap& tap) {
    double found = 0;
    for (const double weight : tap.values) found = std::max(found, std::abs(weight));
    return found;
  };
  while (columns.size() > 1 && largest(columns.back()) < negligible)
    columns = columns.first(columns.size() - 1);
  for (; columns.size() > 1 && largest(columns.front()) < negligible; ++first_column)
    columns = columns.subspan(1);
  const auto total = [](const ExactTap& tap) {
    double sum = 0;
    for (const double weight : tap.values) sum += std::abs(weight);
    return sum;
  };
  const Index pivot = std::ranges::max_element(columns, {}, total) - columns.begin();
  blocks.push_back(
      {static_cast<std::int32_t>(first_column), static_cast<std::int32_t>(columns.size()),
       static_cast<std::int32_t>(first_column + pivot), static_cast<std::int32_t>(taps.size())});
  for (const ExactTap& column : columns) {
    Tap& tap = taps.emplace_back();
    for (int row = 0; row < block_rows; ++row) tap.weights[row] = static_cast<float>(column[row]);
  }
}

}  // namespace centerburst
