// A spline's weights die away by a factor of 0.43 from sample to sample. So each stretch of the
// output needs only the positions around it, and planning takes little memory beside its result.

#include <cmath>

#include "kernels/b_splines.hpp"
#include "kernels/banded_system.hpp"
#include "kernels/tap_matrix.hpp"

namespace centerburst {
namespace {

constexpr int spline_degree = 5;
/// Of a block on nearly even steps. Closer positions make some blocks wider, and others narrower.
constexpr Index usual_columns = 48;

class LocalSpline {
 public:
  explicit LocalSpline(std::span<const double> positions)
      : breaks_(positions.begin() + 2, positions.end() - 2), system_(std::ssize(positions)) {
    breaks_.front() = positions.front();
    breaks_.back() = positions.back();
    for (Index row = 0; row < system_.rows(); ++row) {
      for_each_weight(positions[row],
                      [&](Index column, double weight) { system_.at(row, column) = weight; });
    }
    system_.factorise();
  }

  /// Adds the block whose rows are the samples from `first_row` to before `end_row`.
  void add_block(Index first_row, Index end_row, Index first_position, TapMatrix& matrix) {
    const auto has_died_away = [](const TapMatrix::ExactTap& tap) {
      return std::ranges::all_of(tap.values, [](double weight) { return std::abs(weight) < 1e-8; });
    };
    const Index own_begin = piece_of(static_cast<double>(first_row));
    const Index own_end = piece_of(static_cast<double>(end_row - 1)) + spline_degree + 1;
    for (Index margin = 28;; margin *= 2) {
      const Index begin = std::max<Index>(own_begin - margin, 0);
      const Index end = std::min(own_end + margin, system_.rows());
      columns_.assign(end - begin, {});
      for (Index row = first_row; row < end_row; ++row) {
        for_each_weight(static_cast<double>(row), [&](Index column, double weight) {
          columns_[column - begin][static_cast<int>(row - first_row)] = weight;
        });
      }
      system_.multiply_by_inverse(begin, std::span(columns_));
      if ((begin == 0 || has_died_away(columns_.front())) &&
          (end == system_.rows() || has_died_away(columns_.back())))
        return matrix.add_block(first_position + begin, columns_);
    }
  }

 private:
  [[nodiscard]] Index piece_of(double point) const {
    return std::upper_bound(breaks_.begin() + 1, breaks_.end() - 1, point) - breaks_.begin() - 1;
  }

  template <class Visit>
  void for_each_weight(double point, const Visit& visit) const {
    Index coefficient = piece_of(point);
    for (const double weight : b_splines<spline_degree>(
             breaks_, coefficient, 1.0,
             [&](double value, double knot) { return value * (point - knot); })) {
      if (weight != 0) visit(coefficient, weight);
      ++coefficient;
    }
  }

  std::vector<double> breaks_;
  BandedSystem system_;
  std::vector<TapMatrix::ExactTap> columns_;
};

}  // namespace

TapMatrix interpolate_by_spline(std::span<const double> positions, Index count) {
  constexpr Index stretch = Index{256} * TapMatrix::block_rows;
  constexpr Index overlap = 256;
  const auto position_at = [&](Index sample) {
    return std::ranges::lower_bound(positions, static_cast<double>(sample)) - positions.begin();
  };
  TapMatrix matrix;
  // With room to spare, as growing would hold the taps twice. Unused pages take no memory.
  matrix.taps.reserve(2 * usual_columns * ceil_div(count, TapMatrix::block_rows));
  for (Index first = 0; first < count; first += stretch) {
    const Index end = std::min(first + stretch, count);
    const Index from = std::max<Index>(position_at(first) - overlap, 0);
    const Index to = std::min(position_at(end) + overlap, std::ssize(positions));
    LocalSpline spline(positions.subspan(from, to - from));
    for (Index row = first; row < end; row += TapMatrix::block_rows)
      spline.add_block(row, std::min<Index>(row + TapMatrix::block_rows, end), from, matrix);
  }
  return matrix;
}

Index spline_matrix_bytes(Index count) {
  return ceil_div(count, TapMatrix::block_rows) *
         (usual_columns * size_of<TapMatrix::Tap> + size_of<TapMatrix::Block>);
}

}  // namespace centerburst
