#pragma once

#include <Eigen/Core>
#include <complex>

#include "stages/reference_roots.hpp"

namespace centerburst {

/// The float64 transform of complex values, for one length. It takes time in proportion to each of
/// the length's prime factors. Serves one thread.
class ReferenceFft {
 public:
  using Complex = std::complex<double>;

  static constexpr Index largest_factor = 31;
  static bool can_take(Index length);
  /// What one of that length keeps.
  static Index bytes(Index length);

  explicit ReferenceFft(Index length);

  [[nodiscard]] Index length() const { return rows_ * columns_; }
  /// bins[k] = sum of values[n] exp(-2 pi i k n / length). The two must not overlap.
  void operator()(const Complex* values, Complex* bins);

 private:
  using Matrix = Eigen::Array<Complex, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  /// Transforms each column of a narrow part of a matrix. The result lasts until the next call.
  Eigen::Map<Matrix> transform_columns(const Eigen::Ref<const Matrix>& part,
                                       const Eigen::ArrayXcd& roots);

  Index rows_;
  Index columns_;
  RootsOfUnity roots_;
  /// Whole turns in so many steps as there are rows, and columns.
  Eigen::ArrayXcd row_roots_;
  Eigen::ArrayXcd column_roots_;
  Eigen::ArrayXcd current_;
  Eigen::ArrayXcd next_;
};

}  // namespace centerburst
