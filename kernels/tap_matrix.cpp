#include "kernels/tap_matrix.hpp"

#include <algorithm>
#include <cmath>

namespace centerburst {

void TapMatrix::add_block(Index first_column, std::span<const ExactTap> all) {
  // These are added to the outermost column that stays. That costs a few 1e-7 of the fringes,
  // nothing of a level, and far less of a slope than if they fell to the pivot.
  constexpr double negligible = 1e-6;
  const auto largest = [](const ExactTap& tap) {
    double found = 0;
    for (const double weight : tap.values) found = std::max(found, std::abs(weight));
    return found;
  };
  Index begin = 0;
  Index end = std::ssize(all);
  while (end > 1 && largest(all[end - 1]) < negligible) --end;
  while (begin + 1 < end && largest(all[begin]) < negligible) ++begin;
  std::vector<ExactTap> columns(end - begin);
  for (Index column = 0; column < std::ssize(all); ++column) {
    for (int row = 0; row < block_rows; ++row)
      columns[std::clamp(column, begin, end - 1) - begin][row] += all[column][row];
  }
  first_column += begin;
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
