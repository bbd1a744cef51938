// The values are read as a matrix of R rows and C columns. With n = r C + c and k = j + R l,
//
//   X[j + R l] = sum over c of w(c l / C) w(c j / (R C)) sum over r of w(r j / R) x[r C + c],
//
// where w(t) = exp(-2 pi i t). Both sums are short transforms down columns, a few of which fit the
// cache together. Those are by Stockham's method, which needs no reordering.

#include "stages/reference_fft.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace centerburst {
namespace {

constexpr Index columns_at_once = 16;
constexpr Index rows_ahead = 6;

/// The largest divisor that is no larger than the square root.
Index rows_for(Index length) {
  auto rows = static_cast<Index>(std::sqrt(static_cast<double>(length)));
  while (length % rows != 0) --rows;
  return rows;
}

Index next_radix(Index length) {
  if (length % 4 == 0) return 4;
  Index factor = 2;
  while (length % factor != 0) ++factor;
  return factor;
}

Eigen::ArrayXcd whole_turn(Index steps) {
  const RootsOfUnity roots(static_cast<double>(steps), steps - 1);
  return Eigen::ArrayXcd::NullaryExpr(steps, [&](Eigen::Index n) { return roots[n]; });
}

/// A complex number as its two parts, on which Eigen computes at once.
using Parts = Eigen::Array2d;

Eigen::Map<Parts> parts_of(std::complex<double>& number) {
  return Eigen::Map<Parts>(reinterpret_cast<double*>(&number));
}

/// Multiplies by one complex number.
class Multiplier {
 public:
  explicit Multiplier(std::complex<double> factor)
      : straight_(factor.real(), factor.real()), crossed_(-factor.imag(), factor.imag()) {}

  Parts operator()(const Parts& x) const { return straight_ * x + crossed_ * x.reverse(); }

 private:
  Parts straight_;
  Parts crossed_;
};

/// One step of Stockham's method. It splits each of `count` interleaved transforms of `length` into
/// `radix` shorter ones, and leaves all those interleaved.
struct StockhamStep {
  using Complex = std::complex<double>;

  /// By exp(-2 pi i n / length).
  [[nodiscard]] Multiplier turn(Index n) const { return Multiplier(roots[n * root_step]); }

  void split_in_four(Complex* from, Complex* to) const {
    // Copies, which the stores cannot change.
    const Index width = count;
    const Index quarter = length / 4 * width;
    const Parts conjugation(1, -1);
    for (Index n = 0; n < length / 4; ++n, from += width, to += 4 * width) {
      const std::array turns{turn(n), turn(2 * n), turn(3 * n)};
      for (Index i = 0; i < width; ++i) {
        const auto x = [&](Index j) { return parts_of(from[i + j * quarter]); };
        const Parts even_sum = x(0) + x(2);
        const Parts even_difference = x(0) - x(2);
        const Parts odd_sum = x(1) + x(3);
        const Parts odd_difference_over_i = (x(1) - x(3)).reverse() * conjugation;
        parts_of(to[i]) = even_sum + odd_sum;
        parts_of(to[i + width]) = turns[0](even_difference + odd_difference_over_i);
        parts_of(to[i + 2 * width]) = turns[1](even_sum - odd_sum);
        parts_of(to[i + 3 * width]) = turns[2](even_difference - odd_difference_over_i);
      }
    }
  }

  void split(Index radix, Complex* from, Complex* to) const {
    const Index width = count;
    const Index shorter = length / radix;
    for (Index n = 0; n < shorter; ++n) {
      for (Index k = 0; k < radix; ++k, to += width) {
        std::fill_n(to, width, 0);
        for (Index source = n; source < length; source += shorter) {
          const Multiplier turned = turn(source * k % length);
          for (Index i = 0; i < width; ++i)
            parts_of(to[i]) += turned(parts_of(from[source * width + i]));
        }
      }
    }
  }

  const Eigen::ArrayXcd& roots;
  Index root_step;
  Index length;
  Index count;
};

}  // namespace

bool ReferenceFft::can_take(Index length) {
  for (Index factor = 2; factor <= largest_factor; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

Index ReferenceFft::bytes(Index length) {
  // The tables of roots are as large as five columns at most.
  return (2 * columns_at_once + 5) * (length / rows_for(length)) * size_of<Complex>;
}

ReferenceFft::ReferenceFft(Index length)
    : rows_(rows_for(length)),
      columns_(length / rows_),
      roots_(static_cast<double>(length), length - 1),
      row_roots_(whole_turn(rows_)),
      column_roots_(whole_turn(columns_)),
      current_(columns_at_once * columns_),
      next_(columns_at_once * columns_) {}

void ReferenceFft::operator()(const Complex* values, Complex* bins) {
  const Eigen::Map<const Matrix> input(values, rows_, columns_);
  Eigen::Map<Matrix> output(bins, columns_, rows_);
  for (Index first = 0; first < columns_; first += columns_at_once) {
    const auto part = input.middleCols(first, std::min(columns_at_once, columns_ - first));
    const auto sums = transform_columns(part, row_roots_);
    for (Index c = first; c < first + part.cols(); ++c) {
      for (Index j = 0; j < rows_; ++j) output(c, j) = times(sums(j, c - first), roots_[c * j]);
    }
  }
  for (Index first = 0; first < rows_; first += columns_at_once) {
    auto part = output.middleCols(first, std::min(columns_at_once, rows_ - first));
    part = transform_columns(part, column_roots_);
  }
}

Eigen::Map<ReferenceFft::Matrix> ReferenceFft::transform_columns(
    const Eigen::Ref<const Matrix>& part, const Eigen::ArrayXcd& roots) {
  const auto current = [&] {
    return Eigen::Map<Matrix>(current_.data(), part.rows(), part.cols());
  };
  for (Index row = 0; row < part.rows(); ++row) {
    // The rows lie too far apart for the processor to see them coming. Every third number
    // reaches each cache line.
    for (Index column = 0; row + rows_ahead < part.rows() && column < part.cols(); column += 3)
      __builtin_prefetch(&part.coeffRef(row + rows_ahead, column));
    current().row(row) = part.row(row);
  }
  // Most columns of a phase segment are zero.
  if ((current() == Complex()).all()) return current();
  for (Index length = part.rows(), done = 1; length > 1;) {
    const StockhamStep step{roots, done, length, done * part.cols()};
    const Index radix = next_radix(length);
    if (radix == 4) {
      step.split_in_four(current_.data(), next_.data());
    } else {
      step.split(radix, current_.data(), next_.data());
    }
    current_.swap(next_);
    length /= radix;
    done *= radix;
  }
  return current();
}

}  // namespace centerburst
